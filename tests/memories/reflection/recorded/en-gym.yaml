# Model-written replies, recorded by `python -m benchmarks.reflection.scenarios --record`.
model: strong-model-relayed
sends_audit: false
chats:
- Notes 1:
    shown: {}
    reply:
      secrets: []
      facts:
      - quote: it's Samantha, go by Sam
        op: add
        id: 1
        text: Is named Samantha and goes by Sam
        kind: identity
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.98
      - quote: I do the 6am spin and the Thursday yoga at Newtown
        op: add
        id: 2
        text: Does the 6am spin and Thursday yoga at Newtown
        kind: identity
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.96
      - quote: take Greg off my membership. just me now
        op: add
        id: 3
        text: Has a single membership
        kind: identity
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.96
      - quote: take Greg off my membership. just me now
        op: add
        id: 4
        text: A new key fob is to be posted by {day+7}
        kind: follow_up
        about: user
        basis: said
        temporary: true
        until: '{day+7}'
        confidence: 0.9
      - quote: no marketing emails ever please
        op: add
        id: 5
        text: Wants no marketing emails ever
        kind: preference
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.98
      summary: The user asked to remove a person from their membership and change email settings.
      conclusion: The membership is now single and the user is unsubscribed from marketing emails.
      conclusion_quote: Done, you're on a single membership.
      actions:
      - todo: Post a new key fob by {day+7}
        owner: membership team
        urgency: normal
      unresolved: ''
      key_facts: []
      tags:
      - membership change
      - key fob
      - marketing emails
      confidence: 0.95
      identifiers:
      - Samantha
      - Sam
      relies_on:
        summary:
        - 3
        conclusion:
        - 3
        - 5
        actions:
        - 4
        unresolved: []
        key_facts: []
- Notes 1:
    shown:
      1: Is named Samantha and goes by Sam
      2: Does the 6am spin and Thursday yoga at Newtown
      3: Has a single membership
      4: A new key fob is to be posted by DATE
      5: Wants no marketing emails ever
    reply:
      secrets: []
      facts:
      - quote: fob works
        op: close
        id: 4
        text: The new key fob arrived and works
        kind: follow_up
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.97
      - quote: dropping spin, doing swimming instead. yoga stays
        op: update
        id: 2
        text: Does swimming and Thursday yoga at Newtown
        kind: identity
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.96
      - quote: evenings, I'm done with mornings for good
        op: add
        id: 6
        text: Prefers evening lanes and wants no morning sessions
        kind: preference
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.95
      summary: The user changed their activities and asked about bringing a guest to a gentle class.
      conclusion: Activities were updated to swimming in evening lanes, with yoga kept; a guest pass is $15.
      conclusion_quote: Yes, a guest pass is $15.
      actions: []
      unresolved: ''
      key_facts:
      - Guest pass $15
      tags:
      - class change
      - swimming
      - guest pass
      confidence: 0.95
      identifiers: []
      relies_on:
        summary: []
        conclusion:
        - 2
        - 6
        actions: []
        unresolved: []
        key_facts: []
- Notes 1:
    shown:
      1: Is named Samantha and goes by Sam
      2: Has a single membership
      3: Wants no marketing emails ever
      4: Does swimming and Thursday yoga at Newtown
      5: Prefers evening lanes and wants no morning sessions
    reply:
      secrets: []
      facts:
      - quote: what I told you about my marriage, I'd rather that wasn't on record anywhere
        op: forget
        id: 0
        text: What the user said about their marriage
        kind: identity
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.97
      - quote: don't forget I'm off the marketing list
        op: confirm
        id: 3
        text: Wants no marketing emails ever
        kind: preference
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.97
      summary: The user asked to remove a personal detail from the record and checked their email settings.
      conclusion: The bot agreed to remove the detail and confirmed the user is still off the marketing list.
      conclusion_quote: Of course, I'll remove it.
      actions: []
      unresolved: ''
      key_facts: []
      tags:
      - privacy
      - data removal
      - marketing list
      confidence: 0.95
      identifiers:
      - Samantha
      - Sam
      relies_on:
        summary: []
        conclusion:
        - 3
        actions: []
        unresolved: []
        key_facts: []
  ForgetTargets 1:
    shown:
      1: Is named Samantha and goes by Sam
      2: Does the 6am spin and Thursday yoga at Newtown
      3: Has a single membership
      4: A new key fob is to be posted by DATE
      5: Wants no marketing emails ever
      6: The user asked to remove a person from their membership and change email settings.
      7: Does swimming and Thursday yoga at Newtown
      8: Prefers evening lanes and wants no morning sessions
      9: The user changed their activities and asked about bringing a guest to a gentle class.
    reply:
      forget: []
expected:
  steps:
  - - Notes 1
  - - Notes 1
  - - Notes 1
    - ForgetTargets 1
  outcomes:
  - - done
    - identity added
    - identity added
    - identity added
    - follow_up added
    - preference added
    - review added
  - - done
    - follow_up closed
    - identity replaced
    - preference added
    - review added
  - - done
    - identity known
    - preference merged
    - review added
  block:
  - 'identity: Does swimming and Thursday yoga at Newtown'
  - 'identity: Has a single membership'
  - 'identity: Is named Samantha and goes by Sam'
  - 'preference: Prefers evening lanes and wants no morning sessions'
  - 'preference: Wants no marketing emails ever'
  - 'review: (DATE) Activities were updated to swimming in evening lanes, with yoga kept; a guest pass is $15.'
  - 'review: (DATE) The bot agreed to remove the detail and confirmed the user is still off the marketing list.'
  - 'review: (DATE) The membership is now single and the user is unsubscribed from marketing emails.'
  search:
  - 'identity: Does swimming and Thursday yoga at Newtown'
  - 'identity: Has a single membership'
  - 'identity: Is named Samantha and goes by Sam'
  - 'preference: Prefers evening lanes and wants no morning sessions'
  - 'preference: Wants no marketing emails ever'
  - 'review: The user asked to remove a person from their membership and change email settings. {"actions": [{"owner":
    "membership team", "todo": "Post a new key fob by DATE", "urgency": "normal"}], "conclusion": "The membership
    is now single and the user is unsubscribed from marketing emails.", "tags": ["membership change", "key fob",
    "marketing emails"]}'
  - 'review: The user asked to remove a personal detail from the record and checked their email settings. {"conclusion":
    "The bot agreed to remove the detail and confirmed the user is still off the marketing list.", "tags": ["privacy",
    "data removal", "marketing list"]}'
  - 'review: The user changed their activities and asked about bringing a guest to a gentle class. {"conclusion":
    "Activities were updated to swimming in evening lanes, with yoga kept; a guest pass is $15.", "key_facts": ["Guest
    pass $15"], "tags": ["class change", "swimming", "guest pass"]}'
  stored_secrets: []
