"""What the commands do, stage by stage. A `Runner` decides where: in this process, or on Ray."""
