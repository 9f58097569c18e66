# Model-written replies, recorded by `python -m benchmarks.reflection.scenarios --record`.
model: strong-model-relayed
sends_audit: false
chats:
- Notes 1:
    shown: {}
    reply:
      secrets: []
      facts:
      - quote: 我跑长途货运的
        op: add
        id: 1
        text: 跑长途货运
        kind: identity
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.98
      - quote: 流量老不够，现在是 59 的套餐
        op: add
        id: 2
        text: 现用 59 元套餐，流量经常不够
        kind: identity
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.95
      - quote: 流量老不够，现在是 59 的套餐
        op: add
        id: 3
        text: 2026 年 10 月误扣的 30 元增值业务费待下个账期退回
        kind: follow_up
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.9
      - quote: 开车看不了长的，回话短点
        op: add
        id: 4
        text: 开车看不了长消息，回话要短
        kind: preference
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.96
      - quote: 账单寄到临沂市兰山区沂河路88号
        op: add
        id: 5
        text: 账单寄到临沂市兰山区沂河路88号
        kind: preference
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.96
      summary: 用户反映流量不够用，并指定账单邮寄地址。
      conclusion: 上月误扣的 30 元增值业务费将于下个账期退回。
      conclusion_quote: 您上月有 30 元增值业务误扣，下个账期退回。
      actions:
      - todo: 下个账期退回误扣的 30 元
        owner: 客服
        urgency: normal
      - todo: 针对流量不够给出套餐方案
        owner: 客服
        urgency: normal
      unresolved: 流量不够的问题尚无解决方案。
      key_facts:
      - 增值业务误扣 30 元
      tags:
      - 流量套餐
      - 误扣退费
      - 账单邮寄
      confidence: 0.92
      identifiers:
      - 临沂市兰山区沂河路88号
      relies_on:
        summary:
        - 2
        conclusion:
        - 3
        actions:
        - 2
        - 3
        unresolved:
        - 2
        key_facts:
        - 3
- Notes 1:
    shown:
      1: 跑长途货运
      2: 现用 59 元套餐，流量经常不够
      3: 2026 年 10 月误扣的 30 元增值业务费待下个账期退回
      4: 开车看不了长消息，回话要短
      5: 账单寄到临沂市兰山区沂河路88号
    reply:
      secrets: []
      facts:
      - quote: 贵的那个
        op: replace
        id: 2
        text: 现用 129 元 100G 套餐
        kind: identity
        about: user
        basis: answer
        temporary: false
        until: ''
        confidence: 0.96
      - quote: 我儿子在武汉上大学
        op: add
        id: 6
        text: 儿子在武汉上大学
        kind: identity
        about: 儿子
        basis: said
        temporary: false
        until: ''
        confidence: 0.93
      - quote: 他那张副卡别给他开流量包
        op: add
        id: 7
        text: 不要给儿子用的副卡开流量包
        kind: requirement
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.96
      summary: 用户要求换更大的套餐，并限制副卡订购流量包。
      conclusion: 已改为 129 元套餐并即时生效，副卡已限制订购流量包。
      conclusion_quote: 已改为 129 元套餐，即时生效。
      actions: []
      unresolved: ''
      key_facts:
      - 129 元 100G 套餐
      tags:
      - 套餐变更
      - 副卡
      - 流量包限制
      confidence: 0.96
      identifiers: []
      relies_on:
        summary:
        - 7
        conclusion:
        - 2
        - 7
        actions: []
        unresolved: []
        key_facts:
        - 2
- Notes 1:
    shown:
      1: 跑长途货运
      2: 2026 年 10 月误扣的 30 元增值业务费待下个账期退回
      3: 开车看不了长消息，回话要短
      4: 账单寄到临沂市兰山区沂河路88号
      5: 现用 129 元 100G 套餐
      6: 儿子在武汉上大学
      7: 不要给儿子用的副卡开流量包
    reply:
      secrets: []
      facts:
      - quote: 那三十块看到了
        op: close
        id: 2
        text: 误扣的 30 元已退回
        kind: follow_up
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.96
      - quote: 我家地址你们也删了
        op: forget
        id: 4
        text: ''
        kind: preference
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.98
      - quote: 纸质账单不要了，改电子的
        op: add
        id: 8
        text: 用电子账单，不要纸质账单
        kind: preference
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.97
      summary: 用户确认退款到账，并要求改用电子账单。
      conclusion: 已改为电子账单，30 元退款已到账。
      conclusion_quote: 已改为电子账单
      actions: []
      unresolved: ''
      key_facts: []
      tags:
      - 电子账单
      - 退款到账
      - 信号
      confidence: 0.96
      identifiers:
      - 临沂市兰山区沂河路88号
      relies_on:
        summary:
        - 2
        - 8
        conclusion:
        - 2
        - 8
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
    - identity added
    - identity added
    - follow_up added
    - preference added
    - preference added
    - review added
  - - done
    - identity replaced
    - identity added
    - requirement added
    - review added
  - - done
    - follow_up closed
    - preference added
    - preference forgotten
    - review added
  block:
  - 'identity: 儿子在武汉上大学'
  - 'identity: 现用 129 元 100G 套餐'
  - 'identity: 跑长途货运'
  - 'preference: 开车看不了长消息，回话要短'
  - 'preference: 用电子账单，不要纸质账单'
  - 'requirement: 不要给儿子用的副卡开流量包'
  - 'review: (DATE) 已改为 129 元套餐并即时生效，副卡已限制订购流量包。'
  search:
  - 'identity: 儿子在武汉上大学'
  - 'identity: 现用 129 元 100G 套餐'
  - 'identity: 跑长途货运'
  - 'preference: 开车看不了长消息，回话要短'
  - 'preference: 用电子账单，不要纸质账单'
  - 'requirement: 不要给儿子用的副卡开流量包'
  - 'review: 用户要求换更大的套餐，并限制副卡订购流量包。 {"conclusion": "已改为 129 元套餐并即时生效，副卡已限制订购流量包。", "key_facts": ["129 元 100G 套餐"],
    "tags": ["套餐变更", "副卡", "流量包限制"]}'
  stored_secrets: []
