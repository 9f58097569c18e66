# Model-written replies, recorded by `python -m benchmarks.reflection.scenarios --record`.
model: strong-model-relayed
sends_audit: false
chats:
- Notes 1:
    shown: {}
    reply:
      secrets: []
      facts:
      - quote: two dogs, Biscuit the beagle and Juno, a greyhound
        op: add
        id: 1
        text: 'Has two dogs: Biscuit, a beagle, and Juno, a greyhound'
        kind: identity
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.9
      - quote: Juno can't have chicken
        op: add
        id: 2
        text: Their dog Juno can't have chicken
        kind: requirement
        about: Juno
        basis: said
        temporary: false
        until: ''
        confidence: 0.9
      - quote: four
        op: add
        id: 3
        text: Gets the lamb recipe dog food every four weeks
        kind: preference
        about: user
        basis: answer
        temporary: false
        until: ''
        confidence: 0.9
      - quote: is the orthopedic bed coming back?
        op: add
        id: 4
        text: Is to be notified when the orthopedic bed is back in stock
        kind: follow_up
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.9
      summary: The user wanted dog food and a bag of kitten food, and asked about the orthopedic bed's availability.
      conclusion: The lamb recipe is set for every four weeks; the orthopedic bed is on back order.
      conclusion_quote: Set. Anything else?
      actions:
      - todo: Notify the user when the orthopedic bed is in stock
        owner: support
        urgency: low
      - todo: Confirm and add one bag of kitten food
        owner: support
        urgency: normal
      unresolved: The kitten food request was not confirmed, and the bed has no restock date.
      key_facts:
      - Lamb recipe every four weeks
      - Orthopedic bed on back order
      tags:
      - dog food subscription
      - kitten food
      - back order
      confidence: 0.93
      identifiers: []
      relies_on:
        summary:
        - 4
        conclusion:
        - 3
        - 4
        actions:
        - 4
        unresolved:
        - 4
        key_facts:
        - 3
        - 4
- Notes 1:
    shown:
      1: 'Has two dogs: Biscuit, a beagle, and Juno, a greyhound'
      2: Their dog Juno can't have chicken
      3: Gets the lamb recipe dog food every four weeks
      4: Is to be notified when the orthopedic bed is back in stock
    reply:
      secrets: []
      facts:
      - quote: we lost Biscuit last month
        op: update
        id: 1
        text: 'Has one dog: Juno, a greyhound'
        kind: identity
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.96
      - quote: please stop sending the reminders with his name
        op: add
        id: 5
        text: Lost their dog Biscuit in November 2026; send no reminders with his name
        kind: preference
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.96
      - quote: yeah make it twice as long between
        op: update
        id: 3
        text: Gets the lamb recipe dog food every eight weeks
        kind: preference
        about: user
        basis: answer
        temporary: false
        until: ''
        confidence: 0.96
      - quote: cancel that, it was for him
        op: close
        id: 4
        text: Orthopedic bed stock alert cancelled
        kind: follow_up
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.97
      - quote: as of today I'm in an apartment, so everything goes to the parcel locker
        op: add
        id: 6
        text: Lives in an apartment; all deliveries go to the parcel locker
        kind: requirement
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.96
      summary: The user asked to stop reminders, slow and redirect deliveries, and cancel a stock alert.
      conclusion: Reminders stopped, deliveries set to every eight weeks to the parcel locker, and the orthopedic
        bed alert cancelled.
      conclusion_quote: Alert cancelled, and deliveries go to the locker.
      actions: []
      unresolved: ''
      key_facts:
      - Deliveries every eight weeks
      tags:
      - reminders
      - subscription
      - delivery
      confidence: 0.95
      identifiers: []
      relies_on:
        summary: []
        conclusion:
        - 3
        - 4
        - 5
        - 6
        actions: []
        unresolved: []
        key_facts:
        - 3
expected:
  steps:
  - - Notes 1
  - - Notes 1
  outcomes:
  - - done
    - identity added
    - requirement added
    - preference added
    - follow_up added
    - review added
  - - done
    - identity replaced
    - preference added
    - preference replaced
    - follow_up closed
    - requirement added
    - review added
  block:
  - 'identity: Has one dog: Juno, a greyhound'
  - 'preference: Gets the lamb recipe dog food every eight weeks'
  - 'preference: Lost their dog Biscuit in November 2026; send no reminders with his name'
  - 'requirement: Lives in an apartment; all deliveries go to the parcel locker'
  - 'requirement: Their dog Juno can''t have chicken'
  - 'review: (DATE) Reminders stopped, deliveries set to every eight weeks to the parcel locker, and the orthopedic
    bed alert cancelled.'
  search:
  - 'identity: Has one dog: Juno, a greyhound'
  - 'preference: Gets the lamb recipe dog food every eight weeks'
  - 'preference: Lost their dog Biscuit in November 2026; send no reminders with his name'
  - 'requirement: Lives in an apartment; all deliveries go to the parcel locker'
  - 'requirement: Their dog Juno can''t have chicken'
  - 'review: The user asked to stop reminders, slow and redirect deliveries, and cancel a stock alert. {"conclusion":
    "Reminders stopped, deliveries set to every eight weeks to the parcel locker, and the orthopedic bed alert cancelled.",
    "key_facts": ["Deliveries every eight weeks"], "tags": ["reminders", "subscription", "delivery"]}'
  stored_secrets: []
