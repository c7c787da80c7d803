# The paper's Table 5: the classifier's inputs, and their lengths in characters.
member: text
stop_early: false
choices:
  members.text.policy: [truncate]
variants:
  text 100/1000: {members.text.lengths: {claim: 100, evidence: 1000}}
  text 400/4000: {members.text.lengths: {claim: 400, evidence: 4000}}
  text 800/8000: {members.text.lengths: {claim: 800, evidence: 8000}}
  text 1600/10000: {members.text.lengths: {claim: 1600, evidence: 10000}}
  answers:
    members.text.layout: answers
    members.text.lengths: {question: 50, evidence_answer: 50, claim_answer: 100}
  both:
    members.text.layout: both
    members.text.lengths: {claim: 100, evidence: 1000, question: 50, evidence_answer: 50, claim_answer: 100}
