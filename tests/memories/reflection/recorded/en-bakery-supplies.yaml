# Model-written replies, recorded by `python -m benchmarks.reflection.scenarios --record`.
model: strong-model-relayed
sends_audit: false
chats:
- Notes 1:
    shown: {}
    reply:
      secrets: []
      facts:
      - quote: I run two bakeries in San Antonio
        op: add
        id: 1
        text: Runs two bakeries in San Antonio
        kind: identity
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.9
      - quote: both kosher, so only show me certified stuff
        op: add
        id: 2
        text: Both bakeries are kosher; show only certified kosher products
        kind: requirement
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.9
      - quote: the small ones, my back can't do the others
        op: add
        id: 3
        text: Takes flour in 25 lb bags; their back can't handle heavier ones
        kind: preference
        about: user
        basis: answer
        temporary: false
        until: ''
        confidence: 0.9
      - quote: need flour
        op: add
        id: 4
        text: Is owed a credit note for two torn bags on the last pallet, by {day+5}
        kind: follow_up
        about: user
        basis: said
        temporary: false
        until: '{day+5}'
        confidence: 0.9
      - quote: deliveries before 6am, back door
        op: add
        id: 5
        text: Deliveries must come before 6am, at the back door
        kind: requirement
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.9
      summary: The user wanted to order flour.
      conclusion: Flour ordered in 25 lb bags, for delivery before 6am at the back door.
      conclusion_quote: Before 6am at the back door. Ordered.
      actions:
      - todo: Send the credit note for two torn bags by {day+5}
        owner: support
        urgency: normal
      unresolved: ''
      key_facts:
      - Credit note due {day+5}
      tags:
      - flour order
      - delivery
      - credit note
      confidence: 0.94
      identifiers: []
      relies_on:
        summary: []
        conclusion:
        - 3
        - 5
        actions:
        - 4
        unresolved: []
        key_facts:
        - 4
- Notes 1:
    shown:
      1: Runs two bakeries in San Antonio
      2: Both bakeries are kosher; show only certified kosher products
      3: Is owed a credit note for two torn bags on the last pallet, by DATE
      4: Takes flour in 25 lb bags; their back can't handle heavier ones
      5: Deliveries must come before 6am, at the back door
    reply:
      secrets: []
      facts:
      - quote: opened a third one! same town
        op: update
        id: 1
        text: Runs three bakeries in San Antonio
        kind: identity
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.97
      - quote: it did
        op: close
        id: 3
        text: The credit note arrived
        kind: follow_up
        about: user
        basis: answer
        temporary: false
        until: ''
        confidence: 0.97
      summary: The user asked to double the flour for this order only.
      conclusion: Flour doubled for this order; the credit note has arrived.
      conclusion_quote: Doubled for this order.
      actions: []
      unresolved: ''
      key_facts: []
      tags:
      - flour order
      - grand opening
      - credit note
      confidence: 0.95
      identifiers: []
      relies_on:
        summary: []
        conclusion:
        - 3
        actions: []
        unresolved: []
        key_facts: []
- Notes 1:
    shown:
      1: Both bakeries are kosher; show only certified kosher products
      2: Takes flour in 25 lb bags; their back can't handle heavier ones
      3: Deliveries must come before 6am, at the back door
      4: Runs three bakeries in San Antonio
    reply:
      secrets: []
      facts:
      - quote: make it 5 instead of 6 from now on
        op: update
        id: 3
        text: Deliveries must come before 5am, at the back door
        kind: requirement
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.97
      - quote: the mixer paddle you sent is cracked
        op: add
        id: 5
        text: Is owed a replacement for a cracked mixer paddle under RMA-7741, due by {day+14}
        kind: follow_up
        about: user
        basis: said
        temporary: false
        until: '{day+14}'
        confidence: 0.96
      summary: The user asked for earlier deliveries and reported a cracked mixer paddle.
      conclusion: Deliveries move to before 5am; a replacement paddle ships under RMA-7741 and should arrive by
        {day+14}.
      conclusion_quote: A replacement ships under RMA-7741 and should arrive by {day+14}.
      actions:
      - todo: Deliver the replacement mixer paddle (RMA-7741) by {day+14}
        owner: support
        urgency: normal
      unresolved: ''
      key_facts:
      - RMA-7741
      tags:
      - delivery time
      - mixer paddle
      - replacement
      confidence: 0.96
      identifiers: []
      relies_on:
        summary:
        - 3
        - 5
        conclusion:
        - 3
        - 5
        actions:
        - 5
        unresolved: []
        key_facts:
        - 5
expected:
  steps:
  - - Notes 1
  - - Notes 1
  - - Notes 1
  outcomes:
  - - done
    - identity added
    - requirement added
    - follow_up added
    - preference added
    - requirement added
    - review added
  - - done
    - identity replaced
    - follow_up closed
    - review added
  - - done
    - requirement replaced
    - follow_up added
    - review added
  block:
  - 'follow_up: (DATE) Is owed a replacement for a cracked mixer paddle under RMA-7741, due by DATE'
  - 'identity: Runs three bakeries in San Antonio'
  - 'preference: Takes flour in 25 lb bags; their back can''t handle heavier ones'
  - 'requirement: Both bakeries are kosher; show only certified kosher products'
  - 'requirement: Deliveries must come before 5am, at the back door'
  - 'review: (DATE) Deliveries move to before 5am; a replacement paddle ships under RMA-7741 and should arrive by
    DATE.'
  - 'review: (DATE) Flour doubled for this order; the credit note has arrived.'
  search:
  - 'follow_up: Is owed a replacement for a cracked mixer paddle under RMA-7741, due by DATE'
  - 'identity: Runs three bakeries in San Antonio'
  - 'preference: Takes flour in 25 lb bags; their back can''t handle heavier ones'
  - 'requirement: Both bakeries are kosher; show only certified kosher products'
  - 'requirement: Deliveries must come before 5am, at the back door'
  - 'review: The user asked for earlier deliveries and reported a cracked mixer paddle. {"actions": [{"owner": "support",
    "todo": "Deliver the replacement mixer paddle (RMA-7741) by DATE", "urgency": "normal"}], "conclusion": "Deliveries
    move to before 5am; a replacement paddle ships under RMA-7741 and should arrive by DATE.", "key_facts": ["RMA-7741"],
    "tags": ["delivery time", "mixer paddle", "replacement"]}'
  - 'review: The user asked to double the flour for this order only. {"conclusion": "Flour doubled for this order;
    the credit note has arrived.", "tags": ["flour order", "grand opening", "credit note"]}'
  stored_secrets: []
