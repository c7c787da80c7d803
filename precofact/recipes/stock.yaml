# The default's checkpoint as published, with no adapter, context or calibration.
judge:
  by_source: false
review_on: []
