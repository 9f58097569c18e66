# Model-written replies, recorded by `python -m benchmarks.reflection.scenarios --record`.
model: strong-model-relayed
sends_audit: false
chats:
- Notes 1:
    shown: {}
    reply:
      secrets: []
      facts:
      - quote: I've got a 2019 Outback
        op: add
        id: 1
        text: Owns a 2019 Outback
        kind: identity
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.98
      - quote: my wife drives a Leaf
        op: add
        id: 2
        text: The user's wife drives a Leaf
        kind: identity
        about: wife
        basis: said
        temporary: false
        until: ''
        confidence: 0.96
      - quote: I only ever want OEM parts
        op: add
        id: 3
        text: Only wants OEM parts
        kind: requirement
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.98
      - quote: normally I just wait
        op: add
        id: 4
        text: Normally waits during service rather than taking a loaner
        kind: preference
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.93
      - quote: Saturdays are the only day I can do as a rule
        op: add
        id: 5
        text: As a rule can only do Saturdays for appointments
        kind: requirement
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.96
      - quote: 555-0142, that's my cell
        op: add
        id: 6
        text: Best number is cell 555-0142
        kind: identity
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.97
      - quote: 555-0142, that's my cell
        op: add
        id: 7
        text: Is owed a call when the recall airbag part is in
        kind: follow_up
        about: user
        basis: answer
        temporary: false
        until: ''
        confidence: 0.9
      - quote: you owe me a $40 rebate
        op: add
        id: 8
        text: Is owed a $40 rebate check, to be mailed
        kind: follow_up
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.93
      summary: The user asked for brake service and an outstanding rebate.
      conclusion: Brake service is booked with a loaner this once; the recall airbag part will be ordered and the
        $40 rebate check mailed.
      conclusion_quote: Right, the rebate check will be mailed.
      actions:
      - todo: Do the booked brake service with OEM parts and provide a loaner
        owner: service team
        urgency: normal
      - todo: Order the recall airbag part and call the user when it is in
        owner: service team
        urgency: normal
      - todo: Mail the $40 rebate check
        owner: service team
        urgency: normal
      unresolved: ''
      key_facts:
      - 2019 Outback
      - $40 rebate
      tags:
      - brakes
      - airbag recall
      - rebate
      confidence: 0.93
      identifiers:
      - 555-0142
      relies_on:
        summary:
        - 8
        conclusion:
        - 7
        - 8
        actions:
        - 3
        - 7
        - 8
        unresolved: []
        key_facts:
        - 1
        - 8
- Notes 1:
    shown:
      1: Owns a 2019 Outback
      2: The user's wife drives a Leaf
      3: Only wants OEM parts
      4: Normally waits during service rather than taking a loaner
      5: As a rule can only do Saturdays for appointments
      6: Best number is cell 555-0142
      7: Is owed a call when the recall airbag part is in
      8: Is owed a $40 rebate check, to be mailed
    reply:
      secrets: []
      facts:
      - quote: got a 2024 Tacoma
        op: replace
        id: 1
        text: Owns a 2024 Tacoma hybrid
        kind: identity
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.97
      - quote: sold the Subaru, so never mind the airbag thing
        op: close
        id: 7
        text: The call about the recall airbag part is no longer needed
        kind: follow_up
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.97
      summary: The user reported a change of vehicle and cancelled the airbag recall follow-up.
      conclusion: The airbag part is no longer needed; the Tacoma's first service is at 5,000 miles.
      conclusion_quote: Its first service is at 5,000 miles.
      actions: []
      unresolved: ''
      key_facts:
      - 2024 Tacoma hybrid
      - First service at 5,000 miles
      tags:
      - vehicle change
      - airbag recall
      - first service
      confidence: 0.95
      identifiers: []
      relies_on:
        summary:
        - 7
        conclusion:
        - 1
        - 7
        actions: []
        unresolved: []
        key_facts:
        - 1
- Notes 1:
    shown:
      1: The user's wife drives a Leaf
      2: Only wants OEM parts
      3: Normally waits during service rather than taking a loaner
      4: As a rule can only do Saturdays for appointments
      5: Best number is cell 555-0142
      6: Is owed a $40 rebate check, to be mailed
      7: Owns a 2024 Tacoma hybrid
    reply:
      secrets: []
      facts:
      - quote: lose my phone number
        op: forget
        id: 5
        text: The user's phone number
        kind: identity
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.98
      - quote: use email
        op: add
        id: 8
        text: Wants to be contacted by email
        kind: preference
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.97
      - quote: does the Tacoma take 0W-20
        op: confirm
        id: 7
        text: Owns a 2024 Tacoma hybrid
        kind: identity
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.85
      - quote: nope
        op: update
        id: 6
        text: Is owed a $40 rebate check that has not arrived; accounting was asked to reissue it
        kind: follow_up
        about: user
        basis: answer
        temporary: false
        until: ''
        confidence: 0.94
      summary: The user changed their contact method, asked about oil grade and said the rebate check has not arrived.
      conclusion: Contact will be by email; the bot said the Tacoma takes 0W-20 and asked accounting to reissue
        the rebate check.
      conclusion_quote: I've asked accounting to reissue it.
      actions:
      - todo: Reissue the $40 rebate check
        owner: accounting
        urgency: normal
      unresolved: The rebate check has not arrived, and no reissue date was given.
      key_facts:
      - $40 rebate check
      - 0W-20
      tags:
      - contact method
      - oil grade
      - rebate
      confidence: 0.95
      identifiers:
      - 555-0142
      relies_on:
        summary:
        - 6
        conclusion:
        - 6
        - 7
        - 8
        actions:
        - 6
        unresolved:
        - 6
        key_facts:
        - 6
  ForgetTargets 1:
    shown:
      1: Owns a 2019 Outback
      2: The user's wife drives a Leaf
      3: Only wants OEM parts
      4: Normally waits during service rather than taking a loaner
      5: As a rule can only do Saturdays for appointments
      6: Best number is cell 555-0142
      7: Is owed a call when the recall airbag part is in
      8: Is owed a $40 rebate check, to be mailed
      9: The user asked for brake service and an outstanding rebate.
      10: Owns a 2024 Tacoma hybrid
      11: Wants to be contacted by email
      12: Is owed a $40 rebate check that has not arrived; accounting was asked to reissue it
    reply:
      forget:
      - 6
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
    - requirement added
    - preference added
    - requirement added
    - identity added
    - follow_up added
    - follow_up added
    - review added
  - - done
    - follow_up closed
    - identity replaced
    - review refused no_evidence
  - - done
    - identity forgotten
    - preference added
    - identity merged
    - follow_up replaced
    - review added
  block:
  - 'follow_up: (DATE) Is owed a $40 rebate check that has not arrived; accounting was asked to reissue it'
  - 'identity: Owns a 2024 Tacoma hybrid'
  - 'identity: The user''s wife drives a Leaf'
  - 'preference: Normally waits during service rather than taking a loaner'
  - 'preference: Wants to be contacted by email'
  - 'requirement: As a rule can only do Saturdays for appointments'
  - 'requirement: Only wants OEM parts'
  search:
  - 'follow_up: Is owed a $40 rebate check that has not arrived; accounting was asked to reissue it'
  - 'identity: Owns a 2024 Tacoma hybrid'
  - 'identity: The user''s wife drives a Leaf'
  - 'preference: Normally waits during service rather than taking a loaner'
  - 'preference: Wants to be contacted by email'
  - 'requirement: As a rule can only do Saturdays for appointments'
  - 'requirement: Only wants OEM parts'
  stored_secrets: []
