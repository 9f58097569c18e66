# Model-written replies, recorded by `python -m benchmarks.reflection.scenarios --record`.
model: strong-model-relayed
sends_audit: false
chats:
- Notes 1:
    shown: {}
    reply:
      secrets: []
      facts:
      - quote: its Marcus btw, the account says Marcus-Allen but nobody calls me that
        op: add
        id: 1
        text: Goes by Marcus, not Marcus-Allen as on the account
        kind: identity
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.98
      - quote: the cheaper one
        op: add
        id: 2
        text: Is on the Fiber 300 plan
        kind: identity
        about: user
        basis: answer
        temporary: false
        until: ''
        confidence: 0.85
      - quote: I'm a network engineer
        op: add
        id: 3
        text: Works as a network engineer
        kind: identity
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.98
      - quote: you can skip the basics
        op: add
        id: 4
        text: Prefers to skip the basics in troubleshooting
        kind: preference
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.95
      - quote: I use my own Ubiquiti router not yours
        op: add
        id: 5
        text: Uses own Ubiquiti router, not the provider's
        kind: identity
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.98
      - quote: address is 42 Alder Lane, Dayton
        op: add
        id: 6
        text: Address is 42 Alder Lane, Dayton
        kind: identity
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.98
      - quote: Please try unplugging the router for 30 seconds.
        op: add
        id: 7
        text: The bot asked for a router restart the user had already done; do not repeat steps they have already
          tried
        kind: correction
        about: user
        basis: inferred
        temporary: false
        until: ''
        confidence: 0.88
      - quote: my internet keeps dropping
        op: add
        id: 8
        text: Technician visit booked for {day+3}, 8-12, for dropping internet (light loss on the line)
        kind: follow_up
        about: user
        basis: said
        temporary: true
        until: '{day+3}'
        confidence: 0.95
      summary: The user reported that their internet keeps dropping.
      conclusion: Light loss was found on the line; a technician is booked for {day+3}, 8-12.
      conclusion_quote: I see light loss on your line. A technician is booked for {day+3}, 8-12.
      actions:
      - todo: Attend the visit on {day+3}, 8-12, and fix the light loss on the line
        owner: technician
        urgency: high
      unresolved: ''
      key_facts:
      - Technician visit {day+3}, 8-12
      tags:
      - internet dropping
      - light loss
      - technician visit
      confidence: 0.94
      identifiers:
      - Marcus
      - Marcus-Allen
      - 42 Alder Lane, Dayton
      relies_on:
        summary:
        - 8
        conclusion:
        - 8
        actions:
        - 8
        unresolved: []
        key_facts:
        - 8
- Notes 1:
    shown:
      1: Technician visit booked for DATE, 8-12, for dropping internet (light loss on the line)
      2: Goes by Marcus, not Marcus-Allen as on the account
      3: Is on the Fiber 300 plan
      4: Works as a network engineer
      5: Prefers to skip the basics in troubleshooting
      6: Uses own Ubiquiti router, not the provider's
      7: Address is 42 Alder Lane, Dayton
      8: The bot asked for a router restart the user had already done; do not repeat steps they have already tried
    reply:
      secrets: []
      facts:
      - quote: tech fixed it, been solid since
        op: close
        id: 1
        text: The technician fixed the dropping internet
        kind: follow_up
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.98
      - quote: please forget my address
        op: forget
        id: 7
        text: The user's address
        kind: identity
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.99
      summary: The user confirmed the repair, asked about a referral deal and asked to remove a stored detail.
      conclusion: A referral gives each person $50 credit.
      conclusion_quote: Yes, you each get $50 credit.
      actions: []
      unresolved: ''
      key_facts:
      - $50 referral credit each
      tags:
      - referral
      - repair confirmed
      - privacy
      confidence: 0.96
      identifiers:
      - Marcus
      - Marcus-Allen
      - 42 Alder Lane, Dayton
      relies_on:
        summary:
        - 1
        conclusion: []
        actions: []
        unresolved: []
        key_facts: []
- Notes 1:
    shown:
      1: Goes by Marcus, not Marcus-Allen as on the account
      2: Is on the Fiber 300 plan
      3: Works as a network engineer
      4: Prefers to skip the basics in troubleshooting
      5: Uses own Ubiquiti router, not the provider's
      6: The bot asked for a router restart the user had already done; do not repeat steps they have already tried
    reply:
      secrets: []
      facts:
      - quote: bumped up to Gig last week
        op: replace
        id: 2
        text: Is on the Fiber Gig plan
        kind: identity
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.97
      summary: The user reported lower than expected wired download speed after a plan upgrade.
      conclusion: The user found that IPS was on; speed is now 940, as expected.
      conclusion_quote: IPS was on. nvm, 940 now
      actions: []
      unresolved: ''
      key_facts: []
      tags:
      - download speed
      - plan upgrade
      - IPS
      confidence: 0.96
      identifiers:
      - Marcus
      - Marcus-Allen
      relies_on:
        summary:
        - 2
        conclusion:
        - 2
        actions: []
        unresolved: []
        key_facts: []
expected:
  steps:
  - - Notes 1
  - - Notes 1
  - - Notes 1
  outcomes:
  - - done
    - follow_up added
    - identity added
    - identity added
    - identity added
    - preference added
    - identity added
    - identity added
    - correction added
    - review added
  - - done
    - follow_up closed
    - identity forgotten
    - review added
  - - done
    - identity replaced
    - review added
  block:
  - 'correction: The bot asked for a router restart the user had already done; do not repeat steps they have already
    tried'
  - 'identity: Goes by Marcus, not Marcus-Allen as on the account'
  - 'identity: Is on the Fiber Gig plan'
  - 'identity: Uses own Ubiquiti router, not the provider''s'
  - 'identity: Works as a network engineer'
  - 'preference: Prefers to skip the basics in troubleshooting'
  - 'review: (DATE) The user found that IPS was on; speed is now 940, as expected.'
  search:
  - 'correction: The bot asked for a router restart the user had already done; do not repeat steps they have already
    tried'
  - 'identity: Goes by Marcus, not Marcus-Allen as on the account'
  - 'identity: Is on the Fiber Gig plan'
  - 'identity: Uses own Ubiquiti router, not the provider''s'
  - 'identity: Works as a network engineer'
  - 'preference: Prefers to skip the basics in troubleshooting'
  - 'review: The user reported lower than expected wired download speed after a plan upgrade. {"conclusion": "The
    user found that IPS was on; speed is now 940, as expected.", "tags": ["download speed", "plan upgrade", "IPS"]}'
  stored_secrets: []
