# Model-written replies, recorded by `python -m benchmarks.reflection.scenarios --record`.
model: strong-model-relayed
sends_audit: false
chats:
- Notes 1:
    shown: {}
    reply:
      secrets: []
      facts:
      - quote: found out today I'm allergic to penicillin, please flag it
        op: add
        id: 1
        text: Is allergic to penicillin
        kind: requirement
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.99
      - quote: also picking up for my mum, she's diabetic
        op: add
        id: 2
        text: The user's mum, for whom they pick up, is diabetic
        kind: identity
        about: mum
        basis: said
        temporary: false
        until: ''
        confidence: 0.88
      - quote: second one
        op: add
        id: 3
        text: Uses the Otley branch
        kind: preference
        about: user
        basis: answer
        temporary: false
        until: ''
        confidence: 0.88
      - quote: my sertraline repeat, I take it for depression
        op: add
        id: 4
        text: Takes sertraline on repeat for depression
        kind: identity
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.97
      - quote: large print labels please, I'm partially sighted
        op: add
        id: 5
        text: Is partially sighted and needs large print labels
        kind: requirement
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.98
      summary: The user asked to flag an allergy, order a repeat prescription, change label format and pick up for
        someone else.
      conclusion: The allergy is flagged, the branch is Otley, large print is set and the repeat is ordered.
      conclusion_quote: Large print is set, and the repeat is ordered.
      actions:
      - todo: Prepare the ordered sertraline repeat with large print labels at Otley
        owner: pharmacy
        urgency: normal
      unresolved: ''
      key_facts:
      - Otley branch
      tags:
      - allergy flag
      - repeat prescription
      - labels
      confidence: 0.93
      identifiers: []
      relies_on:
        summary: []
        conclusion:
        - 1
        - 3
        - 4
        - 5
        actions:
        - 3
        - 4
        - 5
        unresolved: []
        key_facts:
        - 3
- Notes 1:
    shown:
      1: Is allergic to penicillin
      2: The user's mum, for whom they pick up, is diabetic
      3: Uses the Otley branch
      4: Takes sertraline on repeat for depression
      5: Is partially sighted and needs large print labels
    reply:
      secrets: []
      facts:
      - quote: I don't want you knowing about the tablets I take or what they're for. wipe that
        op: forget
        id: 4
        text: The tablets the user takes and what they are for
        kind: identity
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.99
      - quote: god yes keep those
        op: confirm
        id: 1
        text: Is allergic to penicillin
        kind: requirement
        about: user
        basis: answer
        temporary: false
        until: ''
        confidence: 0.96
      - quote: god yes keep those
        op: confirm
        id: 5
        text: Is partially sighted and needs large print labels
        kind: requirement
        about: user
        basis: answer
        temporary: false
        until: ''
        confidence: 0.96
      - quote: you charged me twice last time
        op: add
        id: 6
        text: Is owed a £9.90 refund by {day+7} for being charged twice
        kind: follow_up
        about: user
        basis: said
        temporary: true
        until: '{day+7}'
        confidence: 0.96
      summary: The user asked to wipe some stored details and reported being charged twice.
      conclusion: The duplicate £9.90 will be refunded by {day+7}.
      conclusion_quote: I see the duplicate £9.90. It will be refunded by {day+7}.
      actions:
      - todo: Refund the duplicate £9.90 by {day+7}
        owner: billing
        urgency: normal
      unresolved: ''
      key_facts:
      - £9.90 refund due {day+7}
      tags:
      - privacy
      - duplicate charge
      - refund
      confidence: 0.96
      identifiers: []
      relies_on:
        summary:
        - 6
        conclusion:
        - 6
        actions:
        - 6
        unresolved: []
        key_facts:
        - 6
- Notes 1:
    shown:
      1: The user's mum, for whom they pick up, is diabetic
      2: Uses the Otley branch
      3: Is partially sighted and needs large print labels
      4: Is allergic to penicillin
      5: Is owed a £9.90 refund by DATE for being charged twice
    reply:
      secrets: []
      facts:
      - quote: money's back, ta
        op: close
        id: 5
        text: The £9.90 refund was received
        kind: follow_up
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.97
      - quote: Headingley's my branch now
        op: replace
        id: 2
        text: Uses the Headingley branch
        kind: preference
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.98
      - quote: text me rather than post letters, always
        op: add
        id: 6
        text: Always wants texts rather than posted letters
        kind: preference
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.98
      summary: The user confirmed a refund, asked about blister plasters and changed their branch and contact method.
      conclusion: Headingley stocks blister plasters, none were reserved, and contact is by text only from now on.
      conclusion_quote: Texts only from now on.
      actions: []
      unresolved: ''
      key_facts:
      - Headingley branch
      tags:
      - stock query
      - branch change
      - contact method
      confidence: 0.96
      identifiers: []
      relies_on:
        summary:
        - 5
        conclusion:
        - 2
        - 6
        actions: []
        unresolved: []
        key_facts:
        - 2
expected:
  steps:
  - - Notes 1
  - - Notes 1
  - - Notes 1
  outcomes:
  - - done
    - requirement added
    - identity added
    - preference added
    - identity added
    - requirement added
    - review added
  - - done
    - identity forgotten
    - requirement merged
    - requirement refused unrelated_quote
    - follow_up added
    - review added
  - - done
    - follow_up closed
    - preference replaced
    - preference added
    - review added
  block:
  - 'identity: The user''s mum, for whom they pick up, is diabetic'
  - 'preference: Always wants texts rather than posted letters'
  - 'preference: Uses the Headingley branch'
  - 'requirement: Is allergic to penicillin'
  - 'requirement: Is partially sighted and needs large print labels'
  - 'review: (DATE) Headingley stocks blister plasters, none were reserved, and contact is by text only from now
    on.'
  search:
  - 'identity: The user''s mum, for whom they pick up, is diabetic'
  - 'preference: Always wants texts rather than posted letters'
  - 'preference: Uses the Headingley branch'
  - 'requirement: Is allergic to penicillin'
  - 'requirement: Is partially sighted and needs large print labels'
  - 'review: The user confirmed a refund, asked about blister plasters and changed their branch and contact method.
    {"conclusion": "Headingley stocks blister plasters, none were reserved, and contact is by text only from now
    on.", "key_facts": ["Headingley branch"], "tags": ["stock query", "branch change", "contact method"]}'
  stored_secrets: []
