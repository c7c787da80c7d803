member: text
ranges:
  training.learning_rate: {low: 5.0e-6, high: 2.0e-4, log: true}
