# Model-written replies, recorded by `python -m benchmarks.reflection.scenarios --record`.
model: strong-model-relayed
sends_audit: false
chats:
- Notes 1:
    shown: {}
    reply:
      secrets: []
      facts:
      - quote: asking for my son Theo, he's 9 and a beginner in Spanish
        op: add
        id: 1
        text: Son Theo is 9 and a beginner in Spanish
        kind: identity
        about: Theo
        basis: said
        temporary: false
        until: ''
        confidence: 0.97
      - quote: I'm taking German myself, B1
        op: add
        id: 2
        text: Is taking German at B1 level
        kind: identity
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.97
      - quote: group for him
        op: add
        id: 3
        text: Son Theo takes group lessons
        kind: preference
        about: Theo
        basis: answer
        temporary: false
        until: ''
        confidence: 0.94
      - quote: the other for me
        op: add
        id: 4
        text: Prefers one-to-one lessons
        kind: preference
        about: user
        basis: answer
        temporary: false
        until: ''
        confidence: 0.93
      - quote: I can only do lunchtimes
        op: add
        id: 5
        text: Can only do lessons at lunchtimes
        kind: requirement
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.97
      - quote: my budget is 200 a month for both of us
        op: add
        id: 6
        text: Budget is €200 a month for their own and their son's courses together
        kind: requirement
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.95
      summary: The user asked to book two language courses.
      conclusion: Group Spanish for Theo and one-to-one German for the user were booked, and both fit in €200 a
        month.
      conclusion_quote: Both courses fit in €200.
      actions:
      - todo: Email the B1 certificate by {day+7}
        owner: support
        urgency: normal
      unresolved: ''
      key_facts:
      - B1 certificate due by {day+7}
      tags:
      - course booking
      - certificate
      - budget
      confidence: 0.94
      identifiers: []
      relies_on:
        summary: []
        conclusion:
        - 1
        - 2
        - 3
        - 4
        - 6
        actions:
        - 2
        unresolved: []
        key_facts:
        - 2
- Notes 1:
    shown:
      1: Son Theo is 9 and a beginner in Spanish
      2: Is taking German at B1 level
      3: Son Theo takes group lessons
      4: Prefers one-to-one lessons
      5: Can only do lessons at lunchtimes
      6: Budget is €200 a month for their own and their son's courses together
    reply:
      secrets: []
      facts:
      - quote: passed B2 today!!
        op: update
        id: 2
        text: Is taking German and passed B2 on {day+0}
        kind: identity
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.96
      - quote: add another 60
        op: update
        id: 6
        text: Budget is €260 a month for their own and their son's courses together
        kind: requirement
        about: user
        basis: answer
        temporary: false
        until: ''
        confidence: 0.96
      - quote: yes, except this week I'm at a conference so evenings
        op: confirm
        id: 5
        text: Can only do lessons at lunchtimes
        kind: requirement
        about: user
        basis: answer
        temporary: false
        until: ''
        confidence: 0.92
      - quote: this week I'm at a conference so evenings
        op: add
        id: 7
        text: Needs evening lessons during the conference week of {day+0}
        kind: requirement
        about: user
        basis: said
        temporary: true
        until: '{day+6}'
        confidence: 0.94
      - quote: Theo carries on as is
        op: confirm
        id: 3
        text: Son Theo takes group lessons
        kind: preference
        about: Theo
        basis: said
        temporary: false
        until: ''
        confidence: 0.9
      summary: The user reported passing an exam, raised their budget and asked for different lesson times this
        week.
      conclusion: The budget is now €260 a month, and lessons are in the evenings this week only.
      conclusion_quote: €260 a month, then.
      actions: []
      unresolved: ''
      key_facts:
      - 'Budget: €260 a month'
      - Evening lessons until {day+6}
      tags:
      - course level
      - budget
      - lesson schedule
      confidence: 0.95
      identifiers: []
      relies_on:
        summary:
        - 2
        - 6
        - 7
        conclusion:
        - 6
        - 7
        actions: []
        unresolved: []
        key_facts:
        - 6
        - 7
expected:
  steps:
  - - Notes 1
  - - Notes 1
  outcomes:
  - - done
    - identity added
    - identity added
    - preference added
    - preference added
    - requirement added
    - requirement added
    - review added
  - - done
    - identity replaced
    - requirement replaced
    - requirement merged
    - requirement added
    - preference merged
    - review added
  block:
  - 'identity: Is taking German and passed B2 on DATE'
  - 'identity: Son Theo is 9 and a beginner in Spanish'
  - 'preference: Prefers one-to-one lessons'
  - 'preference: Son Theo takes group lessons'
  - 'requirement: Budget is €260 a month for their own and their son''s courses together'
  - 'requirement: Can only do lessons at lunchtimes'
  search:
  - 'identity: Is taking German and passed B2 on DATE'
  - 'identity: Son Theo is 9 and a beginner in Spanish'
  - 'preference: Prefers one-to-one lessons'
  - 'preference: Son Theo takes group lessons'
  - 'requirement: Budget is €260 a month for their own and their son''s courses together'
  - 'requirement: Can only do lessons at lunchtimes'
  stored_secrets: []
