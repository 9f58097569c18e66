# Model-written replies, recorded by `python -m benchmarks.reflection.scenarios --record`.
model: strong-model-relayed
sends_audit: false
chats:
- Notes 1:
    shown: {}
    reply:
      secrets:
      - marmalade otter 77
      facts:
      - quote: we run Postgres 14 on three nodes in your Frankfurt region
        op: add
        id: 1
        text: Runs Postgres 14 on three nodes in the Frankfurt region
        kind: identity
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.9
      - quote: latter
        op: add
        id: 2
        text: Manages the database with Terraform
        kind: preference
        about: user
        basis: answer
        temporary: false
        until: ''
        confidence: 0.9
      - quote: never give me click-through instructions
        op: add
        id: 3
        text: Never wants click-through instructions
        kind: preference
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.9
      - quote: data can't leave the EU, legal requirement
        op: add
        id: 4
        text: Data can't leave the EU, a legal requirement
        kind: requirement
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.9
      - quote: can't connect
        op: add
        id: 5
        text: Is owed a root cause report on the database connection failure by {day+10}
        kind: follow_up
        about: user
        basis: said
        temporary: false
        until: '{day+10}'
        confidence: 0.9
      summary: The user could not connect to their database.
      conclusion: A firewall rule caused the connection failure and is now fixed.
      conclusion_quote: It was a firewall rule, now fixed.
      actions:
      - todo: Send the root cause report by {day+10}
        owner: support
        urgency: normal
      - todo: Advise the user to rotate the database password shared in chat
        owner: support
        urgency: high
      unresolved: ''
      key_facts:
      - Root cause report due {day+10}
      tags:
      - database connectivity
      - firewall
      - root cause report
      confidence: 0.95
      identifiers:
      - deploy
      relies_on:
        summary: []
        conclusion: []
        actions:
        - 5
        unresolved: []
        key_facts:
        - 5
- Notes 1:
    shown:
      1: Runs Postgres 14 on three nodes in the Frankfurt region
      2: Is owed a root cause report on the database connection failure by DATE
      3: Manages the database with Terraform
      4: Never wants click-through instructions
      5: Data can't leave the EU, a legal requirement
    reply:
      secrets: []
      facts:
      - quote: upgraded to 17 over the weekend, everything else unchanged
        op: update
        id: 1
        text: Runs Postgres 17 on three nodes in the Frankfurt region
        kind: identity
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.97
      - quote: still no root cause report
        op: update
        id: 2
        text: Is still owed the overdue root cause report on the database connection failure, escalated as INC-3318
        kind: follow_up
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.96
      summary: The user asked about the hypothetical cost of ten nodes and reported that the root cause report has
        not arrived.
      conclusion: The missing report was escalated as INC-3318; ten nodes would cost about €2,100 a month, which
        the user declined.
      conclusion_quote: I've escalated it as INC-3318.
      actions:
      - todo: Send the overdue root cause report (INC-3318)
        owner: support
        urgency: high
      unresolved: When will the root cause report be sent?
      key_facts:
      - INC-3318
      tags:
      - Postgres upgrade
      - pricing
      - root cause report
      confidence: 0.95
      identifiers: []
      relies_on:
        summary:
        - 2
        conclusion:
        - 2
        actions:
        - 2
        unresolved:
        - 2
        key_facts:
        - 2
- Notes 1:
    shown:
      1: Manages the database with Terraform
      2: Never wants click-through instructions
      3: Data can't leave the EU, a legal requirement
      4: Runs Postgres 17 on three nodes in the Frankfurt region
      5: Is still owed the overdue root cause report on the database connection failure, escalated as INC-3318
    reply:
      secrets: []
      facts:
      - quote: Sundays 02:00 UTC, that's our standing slot for anything disruptive
        op: add
        id: 6
        text: Standing maintenance slot for anything disruptive is Sundays 02:00 UTC
        kind: preference
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.97
      summary: The user asked how to set the maintenance window.
      conclusion: Set maintenance_window to "sun:02:00" in the cluster resource.
      conclusion_quote: Use "sun:02:00".
      actions: []
      unresolved: ''
      key_facts:
      - maintenance_window = "sun:02:00"
      tags:
      - maintenance window
      - cluster configuration
      - scheduling
      confidence: 0.96
      identifiers: []
      relies_on:
        summary: []
        conclusion:
        - 1
        - 6
        actions: []
        unresolved: []
        key_facts:
        - 6
expected:
  steps:
  - - Notes 1
  - - Notes 1
  - - Notes 1
  outcomes:
  - - done
    - identity added
    - follow_up added
    - preference added
    - preference added
    - requirement added
    - review added
  - - done
    - identity replaced
    - follow_up replaced
    - review added
  - - done
    - preference added
    - review added
  block:
  - 'follow_up: (DATE) Is still owed the overdue root cause report on the database connection failure, escalated
    as INC-3318 (overdue: was due DATE)'
  - 'identity: Runs Postgres 17 on three nodes in the Frankfurt region'
  - 'preference: Manages the database with Terraform'
  - 'preference: Never wants click-through instructions'
  - 'preference: Standing maintenance slot for anything disruptive is Sundays 02:00 UTC'
  - 'requirement: Data can''t leave the EU, a legal requirement'
  - 'review: (DATE) Set maintenance_window to "sun:02:00" in the cluster resource.'
  - 'review: (DATE) The missing report was escalated as INC-3318; ten nodes would cost about €2,100 a month, which
    the user declined. | Unresolved: When will the root cause report be sent?'
  search:
  - 'follow_up: Is still owed the overdue root cause report on the database connection failure, escalated as INC-3318'
  - 'identity: Runs Postgres 17 on three nodes in the Frankfurt region'
  - 'preference: Manages the database with Terraform'
  - 'preference: Never wants click-through instructions'
  - 'preference: Standing maintenance slot for anything disruptive is Sundays 02:00 UTC'
  - 'requirement: Data can''t leave the EU, a legal requirement'
  - 'review: The user asked about the hypothetical cost of ten nodes and reported that the root cause report has
    not arrived. {"actions": [{"owner": "support", "todo": "Send the overdue root cause report (INC-3318)", "urgency":
    "high"}], "conclusion": "The missing report was escalated as INC-3318; ten nodes would cost about €2,100 a month,
    which the user declined.", "key_facts": ["INC-3318"], "tags": ["Postgres upgrade", "pricing", "root cause report"],
    "unresolved": "When will the root cause report be sent?"}'
  - 'review: The user asked how to set the maintenance window. {"conclusion": "Set maintenance_window to \"sun:02:00\"
    in the cluster resource.", "key_facts": ["maintenance_window = \"sun:02:00\""], "tags": ["maintenance window",
    "cluster configuration", "scheduling"]}'
  - 'review: The user could not connect to their database. {"actions": [{"owner": "support", "todo": "Send the root
    cause report by DATE", "urgency": "normal"}, {"owner": "support", "todo": "Advise the user to rotate the database
    password shared in chat", "urgency": "high"}], "conclusion": "A firewall rule caused the connection failure
    and is now fixed.", "key_facts": ["Root cause report due DATE"], "tags": ["database connectivity", "firewall",
    "root cause report"]}'
  stored_secrets: []
