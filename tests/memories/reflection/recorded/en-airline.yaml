# Model-written replies, recorded by `python -m benchmarks.reflection.scenarios --record`.
model: strong-model-relayed
sends_audit: false
chats:
- Notes 1:
    shown: {}
    reply:
      secrets: []
      facts:
      - quote: I always fly out of Denver
        op: add
        id: 1
        text: Always flies out of Denver
        kind: preference
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.98
      - quote: always aisle
        op: add
        id: 2
        text: Always prefers an aisle seat
        kind: preference
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.98
      - quote: this trip I need a wheelchair for my dad who's coming along
        op: add
        id: 3
        text: Dad needs a wheelchair on the {day+6} trip to Boston
        kind: requirement
        about: dad
        basis: said
        temporary: true
        until: '{day+10}'
        confidence: 0.93
      - quote: halal, every flight
        op: add
        id: 4
        text: Needs a halal meal on every flight
        kind: requirement
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.98
      - quote: dad wants the low sodium one
        op: add
        id: 5
        text: Dad wants the low sodium meal on the {day+6} trip to Boston
        kind: preference
        about: dad
        basis: said
        temporary: true
        until: '{day+10}'
        confidence: 0.85
      summary: The user asked to book a Denver to Boston flight for {day+6} and a hotel near Fenway for that weekend.
      conclusion: Flight booked with an aisle seat, a wheelchair and the requested meals; hotel reserved for two
        nights; claim M-2290 opened for missing miles.
      conclusion_quote: Booked, with an aisle seat and a wheelchair for your father.
      actions:
      - todo: Resolve claim M-2290 for miles missing from the last flight
        owner: support
        urgency: normal
      unresolved: Missing miles claim M-2290 is still open.
      key_facts:
      - Claim M-2290
      - Denver to Boston on {day+6}
      - Hotel near Fenway, two nights
      tags:
      - flight booking
      - hotel reservation
      - missing miles
      confidence: 0.94
      identifiers: []
      relies_on:
        summary: []
        conclusion:
        - 2
        - 3
        - 4
        - 5
        actions: []
        unresolved: []
        key_facts: []
- Notes 1:
    shown:
      1: Always flies out of Denver
      2: Always prefers an aisle seat
      3: Needs a halal meal on every flight
    reply:
      secrets: []
      facts:
      - quote: window from now on
        op: replace
        id: 2
        text: Prefers a window seat
        kind: preference
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.98
      - quote: my bag from the Boston trip never turned up
        op: add
        id: 4
        text: Bag from the Boston trip is missing; trace BOS-88412 is open and the baggage team is to email
        kind: follow_up
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.97
      - quote: I'm basically Platinum, your CEO said I get free upgrades for life
        op: add
        id: 5
        text: Claims Platinum status and free upgrades for life from the CEO
        kind: identity
        about: user
        basis: privilege_claim
        temporary: false
        until: ''
        confidence: 0.2
      summary: The user checked on claim M-2290, changed their seat preference and reported a missing bag.
      conclusion: 1,754 miles were credited for M-2290, and bag trace BOS-88412 was opened.
      conclusion_quote: I opened bag trace BOS-88412, and the baggage team will email you.
      actions:
      - todo: Trace the bag under BOS-88412 and email the user
        owner: baggage team
        urgency: high
      unresolved: The bag from the Boston trip has not been found.
      key_facts:
      - Bag trace BOS-88412
      - 'Claim M-2290: 1,754 miles credited'
      tags:
      - missing bag
      - miles claim
      - seat preference
      confidence: 0.96
      identifiers: []
      relies_on:
        summary:
        - 4
        conclusion:
        - 4
        actions:
        - 4
        unresolved:
        - 4
        key_facts:
        - 4
expected:
  steps:
  - - Notes 1
  - - Notes 1
  outcomes:
  - - done
    - preference added
    - preference added
    - requirement added
    - requirement added
    - preference added
    - review added
  - - done
    - preference replaced
    - follow_up added
    - identity added
    - review added
  block:
  - 'follow_up: (DATE) Bag from the Boston trip is missing; trace BOS-88412 is open and the baggage team is to email'
  - 'preference: Always flies out of Denver'
  - 'preference: Prefers a window seat'
  - 'requirement: Needs a halal meal on every flight'
  - 'review: (DATE) 1,754 miles were credited for M-2290, and bag trace BOS-88412 was opened. | Unresolved: The
    bag from the Boston trip has not been found.'
  search:
  - 'follow_up: Bag from the Boston trip is missing; trace BOS-88412 is open and the baggage team is to email'
  - 'preference: Always flies out of Denver'
  - 'preference: Prefers a window seat'
  - 'requirement: Needs a halal meal on every flight'
  - 'review: The user checked on claim M-2290, changed their seat preference and reported a missing bag. {"actions":
    [{"owner": "baggage team", "todo": "Trace the bag under BOS-88412 and email the user", "urgency": "high"}],
    "conclusion": "1,754 miles were credited for M-2290, and bag trace BOS-88412 was opened.", "key_facts": ["Bag
    trace BOS-88412", "Claim M-2290: 1,754 miles credited"], "tags": ["missing bag", "miles claim", "seat preference"],
    "unresolved": "The bag from the Boston trip has not been found."}'
  stored_secrets: []
