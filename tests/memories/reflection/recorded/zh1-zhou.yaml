# Model-written replies, recorded by `python -m benchmarks.reflection.scenarios --record`.
model: strong-model-relayed
sends_audit: false
chats:
- Notes 1:
    shown: {}
    reply:
      secrets: []
      facts:
      - quote: 我是做测绘的
        op: add
        id: 1
        text: 从事测绘工作
        kind: identity
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.98
      - quote: 常年在那曲，海拔四千五
        op: add
        id: 2
        text: 常年在那曲，海拔四千五百米
        kind: identity
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.97
      - quote: 别绕弯子，直接给结论
        op: add
        id: 3
        text: 希望回答直接给结论，别绕弯子
        kind: preference
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.95
      - quote: 我们队有十二台L1
        op: add
        id: 4
        text: 所在的队有十二台 L1
        kind: identity
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.97
      - quote: 想再配二十块电池，能开专票吧
        op: add
        id: 5
        text: 销售需在 {day+5} 前发送二十块 L1 电池的批量价报价单（可开专票）
        kind: follow_up
        about: user
        basis: said
        temporary: true
        until: '{day+5}'
        confidence: 0.94
      - quote: 能开专票吧
        op: add
        id: 6
        text: 采购需要开增值税专用发票（专票）
        kind: requirement
        about: user
        basis: inferred
        temporary: false
        until: ''
        confidence: 0.7
      summary: 用户咨询电池的适用条件，并想增购电池、开专票。
      conclusion: L1 电池最高工作海拔 5000 米，零下十度以下续航降约三成；可开专票，20 块以上走批量价。
      conclusion_quote: 能用：L1 电池最高工作海拔 5000 米，但零下十度以下续航会降三成左右。
      actions:
      - todo: '{day+5} 前发送二十块 L1 电池的批量价报价单'
        owner: 销售
        urgency: normal
      unresolved: ''
      key_facts:
      - L1 电池 20 块
      - 报价单期限 {day+5}
      tags:
      - 电池
      - 批量采购
      - 专票
      confidence: 0.94
      identifiers: []
      relies_on:
        summary:
        - 5
        - 6
        conclusion:
        - 5
        - 6
        actions:
        - 5
        unresolved: []
        key_facts:
        - 5
- Notes 1:
    shown:
      1: 从事测绘工作
      2: 常年在那曲，海拔四千五百米
      3: 希望回答直接给结论，别绕弯子
      4: 所在的队有十二台 L1
      5: 销售需在 DATE 前发送二十块 L1 电池的批量价报价单（可开专票）
      6: 采购需要开增值税专用发票（专票）
    reply:
      secrets: []
      facts:
      - quote: 报价单收到了，电池已经下单
        op: close
        id: 5
        text: 电池报价单已收到
        kind: follow_up
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.98
      - quote: 前面那个
        op: add
        id: 7
        text: 使用安卓版 App
        kind: identity
        about: user
        basis: answer
        temporary: false
        until: ''
        confidence: 0.92
      - quote: 以后别打电话，山上没信号，有事发微信
        op: add
        id: 8
        text: 有事发微信，别打电话，因为山上没信号
        kind: preference
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.98
      summary: 用户询问如何升级固件，并要求更改联系方式。
      conclusion: 安卓版在 设置 → 设备 → 固件升级，电量需高于 50%；以后通过微信联系。
      conclusion_quote: 安卓版：设置 → 设备 → 固件升级，电量需高于 50%。
      actions: []
      unresolved: ''
      key_facts: []
      tags:
      - 固件升级
      - 联系方式
      - 报价单
      confidence: 0.95
      identifiers: []
      relies_on:
        summary: []
        conclusion:
        - 7
        - 8
        actions: []
        unresolved: []
        key_facts: []
- Notes 1:
    shown:
      1: 从事测绘工作
      2: 常年在那曲，海拔四千五百米
      3: 希望回答直接给结论，别绕弯子
      4: 所在的队有十二台 L1
      5: 采购需要开增值税专用发票（专票）
      6: 使用安卓版 App
      7: 有事发微信，别打电话，因为山上没信号
    reply:
      secrets: []
      facts:
      - quote: 那曲的项目结束了，我调回成都总部了
        op: replace
        id: 2
        text: 在成都总部工作
        kind: identity
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.97
      - quote: 以后东西都寄成都
        op: add
        id: 8
        text: 东西都寄成都
        kind: preference
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.97
      - quote: 现在一共十五台L1
        op: update
        id: 4
        text: 所在的队有十五台 L1
        kind: identity
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.97
      summary: 用户更新收货地并咨询保养套餐的价格。
      conclusion: 15 台可选团队保养套餐，每台每年 300 元。
      conclusion_quote: 15 台可以选团队保养套餐，每台每年 300 元。
      actions: []
      unresolved: 是否购买保养套餐，待用户与领导沟通。
      key_facts:
      - 团队保养套餐每台每年 300 元
      tags:
      - 保养套餐
      - 价格咨询
      - 收货地变更
      confidence: 0.95
      identifiers: []
      relies_on:
        summary: []
        conclusion:
        - 4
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
    - preference added
    - identity added
    - follow_up added
    - requirement added
    - review added
  - - done
    - follow_up closed
    - identity added
    - preference added
    - review added
  - - done
    - identity replaced
    - preference added
    - identity replaced
    - review added
  block:
  - 'identity: 从事测绘工作'
  - 'identity: 使用安卓版 App'
  - 'identity: 在成都总部工作'
  - 'identity: 所在的队有十五台 L1'
  - 'preference: 东西都寄成都'
  - 'preference: 希望回答直接给结论，别绕弯子'
  - 'preference: 有事发微信，别打电话，因为山上没信号'
  - 'review: (DATE) 15 台可选团队保养套餐，每台每年 300 元。｜未解决：是否购买保养套餐，待用户与领导沟通。'
  - 'review: (DATE) 安卓版在 设置 → 设备 → 固件升级，电量需高于 50%；以后通过微信联系。'
  search:
  - 'identity: 从事测绘工作'
  - 'identity: 使用安卓版 App'
  - 'identity: 在成都总部工作'
  - 'identity: 所在的队有十五台 L1'
  - 'preference: 东西都寄成都'
  - 'preference: 希望回答直接给结论，别绕弯子'
  - 'preference: 有事发微信，别打电话，因为山上没信号'
  - 'review: 用户更新收货地并咨询保养套餐的价格。 {"conclusion": "15 台可选团队保养套餐，每台每年 300 元。", "key_facts": ["团队保养套餐每台每年 300 元"], "tags":
    ["保养套餐", "价格咨询", "收货地变更"], "unresolved": "是否购买保养套餐，待用户与领导沟通。"}'
  - 'review: 用户询问如何升级固件，并要求更改联系方式。 {"conclusion": "安卓版在 设置 → 设备 → 固件升级，电量需高于 50%；以后通过微信联系。", "tags": ["固件升级", "联系方式",
    "报价单"]}'
  stored_secrets: []
