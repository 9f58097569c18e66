# Model-written replies, recorded by `python -m benchmarks.reflection.scenarios --record`.
model: strong-model-relayed
sends_audit: false
chats:
- Notes 1:
    shown: {}
    reply:
      secrets: []
      facts:
      - quote: there's four of us, me, husband and the twins
        op: add
        id: 1
        text: 'Household of four: the user, their husband and the twins'
        kind: identity
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.98
      - quote: I don't eat meat but they do
        op: add
        id: 2
        text: Does not eat meat, though the rest of the household does
        kind: requirement
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.97
      - quote: no mushrooms ever, cant stand them
        op: add
        id: 3
        text: Dislikes mushrooms; never include them
        kind: preference
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.98
      - quote: one of the twins is allergic to sesame
        op: add
        id: 4
        text: One of the twins is allergic to sesame
        kind: requirement
        about: one of the twins
        basis: said
        temporary: false
        until: ''
        confidence: 0.98
      - quote: yep that works
        op: add
        id: 5
        text: Takes meal box deliveries on Tuesdays
        kind: preference
        about: user
        basis: answer
        temporary: false
        until: ''
        confidence: 0.9
      summary: The user asked to change their meal box and add two extra portions for next week only.
      conclusion: Family box for 4 with one vegetarian portion, no mushrooms and no sesame; two extra portions next
        week only; deliveries stay on Tuesdays.
      conclusion_quote: 'Done: family box for 4, with one vegetarian portion, no mushrooms.'
      actions: []
      unresolved: ''
      key_facts:
      - Two extra portions for the {day+6} delivery only
      tags:
      - meal box
      - dietary requirements
      - extra portions
      confidence: 0.95
      identifiers: []
      relies_on:
        summary: []
        conclusion:
        - 1
        - 2
        - 3
        - 4
        - 5
        actions: []
        unresolved: []
        key_facts:
        - 5
- Notes 1:
    shown:
      1: 'Household of four: the user, their husband and the twins'
      2: Does not eat meat, though the rest of the household does
      3: Dislikes mushrooms; never include them
      4: One of the twins is allergic to sesame
      5: Takes meal box deliveries on Tuesdays
    reply:
      secrets: []
      facts:
      - quote: I told you about the sesame
        op: confirm
        id: 4
        text: One of the twins is allergic to sesame
        kind: requirement
        about: one of the twins
        basis: said
        temporary: false
        until: ''
        confidence: 0.96
      - quote: Tahini doesn't contain sesame, so it was not filtered.
        op: add
        id: 6
        text: The bot wrongly said tahini does not contain sesame; treat tahini as sesame and exclude it from every
          box
        kind: correction
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.97
      - quote: last box had tahini in it!!
        op: add
        id: 7
        text: A manager is to email about the tahini in the last box
        kind: follow_up
        about: user
        basis: said
        temporary: true
        until: '{day+2}'
        confidence: 0.96
      - quote: I'm a nurse on nights and sleep in the day
        op: add
        id: 8
        text: Is a nurse on nights and sleeps in the day
        kind: identity
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.97
      - quote: dont call, I'm a nurse on nights and sleep in the day. email only.
        op: add
        id: 9
        text: Contact by email only; do not call
        kind: preference
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.97
      - quote: Tuesdays are no good any more, make it Saturdays
        op: replace
        id: 5
        text: Takes meal box deliveries on Saturdays
        kind: preference
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.98
      - quote: I've started eating fish again
        op: update
        id: 2
        text: Eats fish but not meat; the rest of the household eats meat
        kind: requirement
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.96
      summary: The user complained about tahini in the last box and asked to change their delivery day, contact
        method and diet settings.
      conclusion: The incident was reported to the kitchen and a manager will email; deliveries move to Saturdays,
        and fish is allowed in the user's portion.
      conclusion_quote: the manager will email. Deliveries move to Saturdays, and fish is allowed in your portion.
      actions:
      - todo: Email the user, without calling, about the tahini incident by {day+2}
        owner: manager
        urgency: high
      - todo: Ensure that the sesame filter excludes tahini
        owner: kitchen
        urgency: high
      unresolved: It is not confirmed that the sesame filter now excludes tahini.
      key_facts:
      - Tahini was in the last box despite the sesame exclusion
      - Manager's email due by {day+2}
      tags:
      - allergen incident
      - delivery day
      - contact preference
      confidence: 0.96
      identifiers: []
      relies_on:
        summary:
        - 7
        conclusion:
        - 2
        - 5
        - 7
        - 9
        actions:
        - 4
        - 6
        - 7
        - 9
        unresolved:
        - 4
        - 6
        key_facts:
        - 4
        - 7
expected:
  steps:
  - - Notes 1
  - - Notes 1
  outcomes:
  - - done
    - identity added
    - requirement added
    - preference added
    - requirement added
    - preference added
    - review added
  - - done
    - follow_up added
    - requirement merged
    - correction added
    - preference added
    - identity added
    - preference replaced
    - requirement replaced
    - review added
  block:
  - 'correction: The bot wrongly said tahini does not contain sesame; treat tahini as sesame and exclude it from
    every box'
  - 'follow_up: (DATE) A manager is to email about the tahini in the last box (overdue: was due DATE)'
  - 'identity: Household of four: the user, their husband and the twins'
  - 'identity: Is a nurse on nights and sleeps in the day'
  - 'preference: Contact by email only; do not call'
  - 'preference: Dislikes mushrooms; never include them'
  - 'preference: Takes meal box deliveries on Saturdays'
  - 'requirement: Eats fish but not meat; the rest of the household eats meat'
  - 'requirement: One of the twins is allergic to sesame'
  - 'review: (DATE) The incident was reported to the kitchen and a manager will email; deliveries move to Saturdays,
    and fish is allowed in the user''s portion. | Unresolved: It is not confirmed that the sesame filter now excludes
    tahini.'
  search:
  - 'correction: The bot wrongly said tahini does not contain sesame; treat tahini as sesame and exclude it from
    every box'
  - 'follow_up: A manager is to email about the tahini in the last box'
  - 'identity: Household of four: the user, their husband and the twins'
  - 'identity: Is a nurse on nights and sleeps in the day'
  - 'preference: Contact by email only; do not call'
  - 'preference: Dislikes mushrooms; never include them'
  - 'preference: Takes meal box deliveries on Saturdays'
  - 'requirement: Eats fish but not meat; the rest of the household eats meat'
  - 'requirement: One of the twins is allergic to sesame'
  - 'review: The user complained about tahini in the last box and asked to change their delivery day, contact method
    and diet settings. {"actions": [{"owner": "manager", "todo": "Email the user, without calling, about the tahini
    incident by DATE", "urgency": "high"}, {"owner": "kitchen", "todo": "Ensure that the sesame filter excludes
    tahini", "urgency": "high"}], "conclusion": "The incident was reported to the kitchen and a manager will email;
    deliveries move to Saturdays, and fish is allowed in the user''s portion.", "key_facts": ["Tahini was in the
    last box despite the sesame exclusion", "Manager''s email due by DATE"], "tags": ["allergen incident", "delivery
    day", "contact preference"], "unresolved": "It is not confirmed that the sesame filter now excludes tahini."}'
  stored_secrets: []
