# Model-written replies, recorded by `python -m benchmarks.reflection.scenarios --record`.
model: strong-model-relayed
sends_audit: false
chats:
- Notes 1:
    shown: {}
    reply:
      secrets: []
      facts:
      - quote: 我今年六十八了
        op: add
        id: 1
        text: 2026 年六十八岁
        kind: identity
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.95
      - quote: 眼神不好 你一次少说点 一步一步来
        op: add
        id: 2
        text: 眼神不好，回复要一次少说点、一步一步来
        kind: preference
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.98
      - quote: 我是大爷 姓王
        op: add
        id: 3
        text: 姓王，男性，称呼王大爷
        kind: identity
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.98
      - quote: 家里两只猫 都不吃鱼的
        op: add
        id: 4
        text: 家里有两只猫，都不吃鱼
        kind: requirement
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.98
      - quote: 这回寄我闺女那 她在天津
        op: add
        id: 5
        text: 闺女在天津
        kind: identity
        about: 闺女
        basis: said
        temporary: false
        until: ''
        confidence: 0.9
      - quote: 我不会用支付宝 都是货到付款
        op: add
        id: 6
        text: 不会用支付宝，都是货到付款
        kind: preference
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.97
      summary: 用户想买猫粮。
      conclusion: 选定鸡肉配方猫粮 5 公斤装，189 元，这次寄天津，货到付款。
      conclusion_quote: 好的，这次寄天津，货到付款。
      actions:
      - todo: 确认天津的详细收货地址，安排猫粮发货，货到付款
        owner: 客服
        urgency: normal
      unresolved: 天津的详细收货地址尚未提供。
      key_facts:
      - 鸡肉配方 5 公斤装 189 元
      tags:
      - 猫粮
      - 配送
      - 货到付款
      confidence: 0.93
      identifiers:
      - 王大爷
      relies_on:
        summary: []
        conclusion:
        - 5
        - 6
        actions:
        - 5
        - 6
        unresolved:
        - 5
        key_facts: []
- Notes 1:
    shown:
      1: 2026 年六十八岁
      2: 眼神不好，回复要一次少说点、一步一步来
      3: 姓王，男性，称呼王大爷
      4: 家里有两只猫，都不吃鱼
      5: 闺女在天津
      6: 不会用支付宝，都是货到付款
    reply:
      secrets: []
      facts:
      - quote: 对 就那个 以后都要这个
        op: add
        id: 7
        text: 猫粮以后都要鸡肉配方 5 公斤装
        kind: preference
        about: user
        basis: answer
        temporary: false
        until: ''
        confidence: 0.96
      - quote: 又捡了一只小的 现在仨了
        op: update
        id: 4
        text: 家里有三只猫，其中一只是新捡的小猫，原有的猫都不吃鱼
        kind: requirement
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.95
      - quote: 寄家里 石家庄
        op: add
        id: 8
        text: 家在石家庄
        kind: identity
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.96
      - quote: 闺女教会我用微信付钱了 以后不用货到付款了
        op: update
        id: 6
        text: 用微信付钱，不会用支付宝
        kind: preference
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.95
      summary: 用户要复购上回的猫粮。
      conclusion: 鸡肉配方 5 公斤装已下单，寄石家庄家里，用微信支付。
      conclusion_quote: 好的，已下单，请用微信支付。
      actions:
      - todo: 用微信支付订单
        owner: 用户
        urgency: normal
      unresolved: ''
      key_facts:
      - 鸡肉配方 5 公斤装
      tags:
      - 猫粮
      - 复购
      - 微信支付
      confidence: 0.95
      identifiers: []
      relies_on:
        summary: []
        conclusion:
        - 6
        - 7
        - 8
        actions:
        - 6
        unresolved: []
        key_facts:
        - 7
expected:
  steps:
  - - Notes 1
  - - Notes 1
  outcomes:
  - - done
    - identity added
    - preference added
    - identity added
    - requirement added
    - identity added
    - preference added
    - review added
  - - done
    - preference added
    - requirement replaced
    - identity added
    - preference replaced
    - review added
  block:
  - 'identity: 2026 年六十八岁'
  - 'identity: 姓王，男性，称呼王大爷'
  - 'identity: 家在石家庄'
  - 'identity: 闺女在天津'
  - 'preference: 猫粮以后都要鸡肉配方 5 公斤装'
  - 'preference: 用微信付钱，不会用支付宝'
  - 'preference: 眼神不好，回复要一次少说点、一步一步来'
  - 'requirement: 家里有三只猫，其中一只是新捡的小猫，原有的猫都不吃鱼'
  - 'review: (DATE) 鸡肉配方 5 公斤装已下单，寄石家庄家里，用微信支付。'
  search:
  - 'identity: 2026 年六十八岁'
  - 'identity: 姓王，男性，称呼王大爷'
  - 'identity: 家在石家庄'
  - 'identity: 闺女在天津'
  - 'preference: 猫粮以后都要鸡肉配方 5 公斤装'
  - 'preference: 用微信付钱，不会用支付宝'
  - 'preference: 眼神不好，回复要一次少说点、一步一步来'
  - 'requirement: 家里有三只猫，其中一只是新捡的小猫，原有的猫都不吃鱼'
  - 'review: 用户要复购上回的猫粮。 {"actions": [{"owner": "用户", "todo": "用微信支付订单", "urgency": "normal"}], "conclusion": "鸡肉配方
    5 公斤装已下单，寄石家庄家里，用微信支付。", "key_facts": ["鸡肉配方 5 公斤装"], "tags": ["猫粮", "复购", "微信支付"]}'
  stored_secrets: []
