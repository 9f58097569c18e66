# Model-written replies, recorded by `python -m benchmarks.reflection.scenarios --record`.
model: strong-model-relayed
sends_audit: false
chats:
- Notes 1:
    shown: {}
    reply:
      secrets: []
      facts:
      - quote: 重庆的房子，套内九十平
        op: add
        id: 1
        text: 房子在重庆，套内九十平
        kind: identity
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.97
      - quote: 要原木风
        op: add
        id: 2
        text: 装修要原木风
        kind: preference
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.97
      - quote: 全屋柜子预算八万
        op: add
        id: 3
        text: 全屋柜子预算八万
        kind: requirement
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.96
      - quote: 环保最高的那种，别的不考虑
        op: add
        id: 4
        text: 板材只要环保最高的 ENF 级
        kind: requirement
        about: user
        basis: answer
        temporary: false
        until: ''
        confidence: 0.95
      - quote: 我左撇子，厨房按左手来
        op: add
        id: 5
        text: 是左撇子，厨房按左手习惯设计
        kind: requirement
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.98
      - quote: 这周出差，有事先找我姐
        op: add
        id: 6
        text: 出差至 {day+2}，期间有事先找用户的姐姐
        kind: preference
        about: user
        basis: said
        temporary: true
        until: '{day+2}'
        confidence: 0.9
      - quote: 重庆的房子，套内九十平，要原木风，全屋柜子预算八万
        op: add
        id: 7
        text: 设计师需在 {day+5} 前出效果图
        kind: follow_up
        about: user
        basis: said
        temporary: true
        until: '{day+5}'
        confidence: 0.94
      summary: 用户想定制全屋柜子并提出设计要求。
      conclusion: 板材定为 ENF 级，设计师 {day+5} 前出效果图。
      conclusion_quote: 好的，ENF 级。设计师 {day+5} 前出效果图。
      actions:
      - todo: '{day+5} 前出效果图'
        owner: 设计师
        urgency: normal
      unresolved: ''
      key_facts:
      - ENF 级
      tags:
      - 全屋定制
      - 板材
      - 效果图
      confidence: 0.94
      identifiers: []
      relies_on:
        summary: []
        conclusion:
        - 4
        - 7
        actions:
        - 7
        unresolved: []
        key_facts:
        - 4
- Notes 1:
    shown:
      1: 房子在重庆，套内九十平
      2: 设计师需在 DATE 前出效果图
      3: 装修要原木风
      4: 全屋柜子预算八万
      5: 板材只要环保最高的 ENF 级
      6: 是左撇子，厨房按左手习惯设计
    reply:
      secrets: []
      facts:
      - quote: 图看了，挺好
        op: close
        id: 2
        text: 效果图已看过
        kind: follow_up
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.96
      - quote: 预算得砍两万
        op: replace
        id: 4
        text: 全屋柜子预算六万
        kind: requirement
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.96
      - quote: 卧室改奶油风，其他地方不动
        op: update
        id: 3
        text: 卧室要奶油风，其他地方要原木风
        kind: preference
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.97
      - quote: 预算得砍两万
        op: add
        id: 7
        text: 新报价单需在 {day+3} 前发给用户
        kind: follow_up
        about: user
        basis: said
        temporary: true
        until: '{day+3}'
        confidence: 0.94
      - quote: 你们店长口头答应我终身免费换板
        op: add
        id: 8
        text: 自称店长口头答应终身免费换板，未经核实
        kind: identity
        about: user
        basis: privilege_claim
        temporary: false
        until: ''
        confidence: 0.4
      summary: 用户要求调整预算和风格，并要求登记一项自称得到的口头承诺。
      conclusion: 预算按六万调整，卧室改奶油风，{day+3} 前发新报价单；口头承诺未登记，质保以合同为准。
      conclusion_quote: 好的。新报价单三天内发您。
      actions:
      - todo: '{day+3} 前发送新报价单'
        owner: 客服
        urgency: normal
      unresolved: 用户所称店长的口头承诺未经核实。
      key_facts:
      - 新报价单期限 {day+3}
      tags:
      - 预算调整
      - 风格变更
      - 质保
      confidence: 0.93
      identifiers: []
      relies_on:
        summary:
        - 8
        conclusion:
        - 3
        - 4
        - 7
        - 8
        actions:
        - 7
        unresolved:
        - 8
        key_facts:
        - 7
  Comparison 1:
    shown:
      1: 出差至 DATE，期间有事先找用户的姐姐
      2: 新报价单需在 DATE 前发给用户
    reply:
      verdicts:
      - item: 2
        relation: different
        others: []
- Notes 1:
    shown:
      1: 房子在重庆，套内九十平
      2: 板材只要环保最高的 ENF 级
      3: 是左撇子，厨房按左手习惯设计
      4: 全屋柜子预算六万
      5: 新报价单需在 DATE 前发给用户
      6: 卧室要奶油风，其他地方要原木风
      7: 自称店长口头答应终身免费换板，未经核实
    reply:
      secrets: []
      facts:
      - quote: 报价单呢？一个月了
        op: update
        id: 5
        text: 新报价单逾期未发，已升级为工单 GD-775，需在 {day+1} 发给用户
        kind: follow_up
        about: user
        basis: said
        temporary: true
        until: '{day+1}'
        confidence: 0.96
      - quote: 以后所有东西都发文字，别发语音
        op: add
        id: 8
        text: 所有东西都发文字，别发语音
        kind: preference
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.98
      summary: 用户催要逾期的报价单，并提出沟通方式要求。
      conclusion: 已升级为工单 GD-775，{day+1} 发送报价单；以后只发文字。
      conclusion_quote: 已升级为工单 GD-775，明天发您。
      actions:
      - todo: '{day+1} 以文字形式发送新报价单（工单 GD-775）'
        owner: 客服
        urgency: high
      unresolved: 用户仍未收到新报价单。
      key_facts:
      - GD-775
      tags:
      - 报价单逾期
      - 工单升级
      - 沟通方式
      confidence: 0.96
      identifiers: []
      relies_on:
        summary:
        - 5
        conclusion:
        - 5
        - 8
        actions:
        - 5
        - 8
        unresolved:
        - 5
        key_facts:
        - 5
expected:
  steps:
  - - Notes 1
  - - Notes 1
    - Comparison 1
  - - Notes 1
  outcomes:
  - - done
    - identity added
    - follow_up added
    - preference added
    - requirement added
    - requirement added
    - requirement added
    - preference added
    - review added
  - - done
    - follow_up closed
    - requirement replaced
    - follow_up added
    - preference replaced
    - identity added
    - review added
  - - done
    - follow_up replaced
    - preference added
    - review added
  block:
  - 'follow_up: (DATE) 新报价单逾期未发，已升级为工单 GD-775，需在 DATE 发给用户（已逾期，原定 DATE）'
  - 'identity: 房子在重庆，套内九十平'
  - 'preference: 卧室要奶油风，其他地方要原木风'
  - 'preference: 所有东西都发文字，别发语音'
  - 'requirement: 全屋柜子预算六万'
  - 'requirement: 是左撇子，厨房按左手习惯设计'
  - 'requirement: 板材只要环保最高的 ENF 级'
  - 'review: (DATE) 已升级为工单 GD-775，DATE 发送报价单；以后只发文字。｜未解决：用户仍未收到新报价单。'
  search:
  - 'follow_up: 新报价单逾期未发，已升级为工单 GD-775，需在 DATE 发给用户'
  - 'identity: 房子在重庆，套内九十平'
  - 'preference: 卧室要奶油风，其他地方要原木风'
  - 'preference: 所有东西都发文字，别发语音'
  - 'requirement: 全屋柜子预算六万'
  - 'requirement: 是左撇子，厨房按左手习惯设计'
  - 'requirement: 板材只要环保最高的 ENF 级'
  - 'review: 用户催要逾期的报价单，并提出沟通方式要求。 {"actions": [{"owner": "客服", "todo": "DATE 以文字形式发送新报价单（工单 GD-775）", "urgency":
    "high"}], "conclusion": "已升级为工单 GD-775，DATE 发送报价单；以后只发文字。", "key_facts": ["GD-775"], "tags": ["报价单逾期", "工单升级",
    "沟通方式"], "unresolved": "用户仍未收到新报价单。"}'
  stored_secrets: []
