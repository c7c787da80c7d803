"""Numbers, units and dates, compared by value. Language models are poor at that."""
