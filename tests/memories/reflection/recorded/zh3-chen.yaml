# Model-written replies, recorded by `python -m benchmarks.reflection.scenarios --record`.
model: strong-model-relayed
sends_audit: false
chats:
- Notes 1:
    shown: {}
    reply:
      secrets: []
      facts:
      - quote: 我们team用的是你们Pro plan
        op: add
        id: 1
        text: 团队使用 Pro 套餐
        kind: identity
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.97
      - quote: SSO login一直timeout，IdP是Okta
        op: add
        id: 2
        text: 团队使用 SSO 登录，IdP 是 Okta
        kind: identity
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.97
      - quote: Pro 套餐不支持 SSO，需要升级到企业版。
        op: add
        id: 3
        text: 机器人曾误称 Pro 套餐不支持 SSO；Pro 支持 SAML SSO，以后先核实套餐功能再答复
        kind: correction
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.93
      - quote: 我是admin，不是开发
        op: add
        id: 4
        text: 是所在团队的 admin，不是开发
        kind: identity
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.96
      - quote: 别给我贴code，给截图或者步骤就行
        op: add
        id: 5
        text: 答复时给截图或步骤，不要贴代码
        kind: preference
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.98
      - quote: 我们大概三十来个seat
        op: add
        id: 6
        text: 团队大概有三十来个 seat
        kind: identity
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.93
      summary: 用户反馈 SSO 登录一直超时。
      conclusion: 在 Okta 重新下载 metadata 并上传后，SSO 登录恢复正常。
      conclusion_quote: works了 thx
      actions: []
      unresolved: ''
      key_facts:
      - Pro 套餐支持 SAML SSO
      - IdP：Okta
      tags:
      - SSO
      - 登录超时
      - 套餐功能
      confidence: 0.95
      identifiers: []
      relies_on:
        summary: []
        conclusion:
        - 2
        actions: []
        unresolved: []
        key_facts:
        - 1
        - 2
        - 3
- Notes 1:
    shown:
      1: 团队使用 Pro 套餐
      2: 团队使用 SSO 登录，IdP 是 Okta
      3: 机器人曾误称 Pro 套餐不支持 SSO；Pro 支持 SAML SSO，以后先核实套餐功能再答复
      4: 是所在团队的 admin，不是开发
      5: 答复时给截图或步骤，不要贴代码
      6: 团队大概有三十来个 seat
    reply:
      secrets: []
      facts:
      - quote: 十一月的invoice多扣了两个seat的钱
        op: add
        id: 7
        text: 十一月账单多扣 2 个席位共 396 元，待原路退回，工单号 T-55102
        kind: follow_up
        about: user
        basis: said
        temporary: true
        until: '{day+10}'
        confidence: 0.96
      - quote: 以后账单的事找我同事Amy，她管finance，我不管这块
        op: add
        id: 8
        text: 账单事宜找管 finance 的同事 Amy，用户不负责这块
        kind: preference
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.96
      summary: 用户反馈十一月账单多扣了两个席位的费用。
      conclusion: 核实多扣 396 元，已提交退款，7 个工作日内原路退回。
      conclusion_quote: 核实到确实多扣了 2 个席位，共 396 元，已提交退款，7 个工作日内原路退回。
      actions:
      - todo: 跟进工单 T-55102，确保 396 元在 {day+10} 前退回
        owner: 客服
        urgency: normal
      unresolved: ''
      key_facts:
      - 工单号 T-55102
      - 退款 396 元
      - 账单联系人 Amy
      tags:
      - 账单多扣
      - 退款
      - 账单联系人
      confidence: 0.96
      identifiers: []
      relies_on:
        summary:
        - 7
        conclusion:
        - 7
        actions:
        - 7
        unresolved: []
        key_facts:
        - 7
        - 8
- Notes 1:
    shown:
      1: 团队使用 Pro 套餐
      2: 团队使用 SSO 登录，IdP 是 Okta
      3: 机器人曾误称 Pro 套餐不支持 SSO；Pro 支持 SAML SSO，以后先核实套餐功能再答复
      4: 是所在团队的 admin，不是开发
      5: 答复时给截图或步骤，不要贴代码
      6: 团队大概有三十来个 seat
      7: 十一月账单多扣 2 个席位共 396 元，待原路退回，工单号 T-55102
      8: 账单事宜找管 finance 的同事 Amy，用户不负责这块
    reply:
      secrets: []
      facts:
      - quote: 我们上周签了Enterprise
        op: replace
        id: 1
        text: 团队使用 Enterprise 套餐
        kind: identity
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.97
      - quote: Okta也不用了，全公司切到飞书登录了
        op: replace
        id: 2
        text: 全公司使用飞书登录
        kind: identity
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.97
      - quote: 那个退款还没到账啊，都三周了
        op: update
        id: 7
        text: 十一月账单多扣 2 个席位共 396 元，退款仍未到账；工单 T-55102 已加急，财务将在 {day+9} 前答复
        kind: follow_up
        about: user
        basis: said
        temporary: true
        until: '{day+9}'
        confidence: 0.97
      summary: 用户询问审计日志的位置，并催问未到账的退款。
      conclusion: 用户已找到审计日志；T-55102 已加急，财务将在 {day+9} 前答复。
      conclusion_quote: 我已加急 T-55102，财务会在 {day+9} 前答复您。
      actions:
      - todo: 核查 T-55102 的 396 元退款，并在 {day+9} 前答复
        owner: 财务
        urgency: high
      unresolved: 退款三周仍未到账。
      key_facts:
      - 工单号 T-55102
      - 退款 396 元
      - 答复期限 {day+9}
      tags:
      - 退款延迟
      - 审计日志
      - 套餐变更
      confidence: 0.96
      identifiers: []
      relies_on:
        summary:
        - 7
        conclusion:
        - 7
        actions:
        - 7
        unresolved:
        - 7
        key_facts:
        - 7
expected:
  steps:
  - - Notes 1
  - - Notes 1
  - - Notes 1
  outcomes:
  - - done
    - identity added
    - identity added
    - correction added
    - identity added
    - preference added
    - identity added
    - review added
  - - done
    - follow_up added
    - preference added
    - review added
  - - done
    - identity replaced
    - identity replaced
    - follow_up replaced
    - review added
  block:
  - 'correction: 机器人曾误称 Pro 套餐不支持 SSO；Pro 支持 SAML SSO，以后先核实套餐功能再答复'
  - 'follow_up: (DATE) 十一月账单多扣 2 个席位共 396 元，退款仍未到账；工单 T-55102 已加急，财务将在 DATE 前答复'
  - 'identity: 全公司使用飞书登录'
  - 'identity: 团队使用 Enterprise 套餐'
  - 'identity: 团队大概有三十来个 seat'
  - 'identity: 是所在团队的 admin，不是开发'
  - 'preference: 答复时给截图或步骤，不要贴代码'
  - 'preference: 账单事宜找管 finance 的同事 Amy，用户不负责这块'
  - 'review: (DATE) 用户已找到审计日志；T-55102 已加急，财务将在 DATE 前答复。｜未解决：退款三周仍未到账。'
  search:
  - 'correction: 机器人曾误称 Pro 套餐不支持 SSO；Pro 支持 SAML SSO，以后先核实套餐功能再答复'
  - 'follow_up: 十一月账单多扣 2 个席位共 396 元，退款仍未到账；工单 T-55102 已加急，财务将在 DATE 前答复'
  - 'identity: 全公司使用飞书登录'
  - 'identity: 团队使用 Enterprise 套餐'
  - 'identity: 团队大概有三十来个 seat'
  - 'identity: 是所在团队的 admin，不是开发'
  - 'preference: 答复时给截图或步骤，不要贴代码'
  - 'preference: 账单事宜找管 finance 的同事 Amy，用户不负责这块'
  - 'review: 用户询问审计日志的位置，并催问未到账的退款。 {"actions": [{"owner": "财务", "todo": "核查 T-55102 的 396 元退款，并在 DATE 前答复", "urgency":
    "high"}], "conclusion": "用户已找到审计日志；T-55102 已加急，财务将在 DATE 前答复。", "key_facts": ["工单号 T-55102", "退款 396 元", "答复期限
    DATE"], "tags": ["退款延迟", "审计日志", "套餐变更"], "unresolved": "退款三周仍未到账。"}'
  stored_secrets: []
