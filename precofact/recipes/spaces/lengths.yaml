member: text
choices:
  members.text.policy: [select, truncate]
  members.text.max_tokens: [128, 256, 512, 1024]
