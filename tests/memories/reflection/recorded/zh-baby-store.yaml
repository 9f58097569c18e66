# Model-written replies, recorded by `python -m benchmarks.reflection.scenarios --record`.
model: strong-model-relayed
sends_audit: false
chats:
- Notes 1:
    shown: {}
    reply:
      secrets: []
      facts:
      - quote: 今天刚查出来我家宝宝牛奶蛋白过敏，奶粉得换
        op: add
        id: 1
        text: 宝宝对牛奶蛋白过敏，选奶粉需避开
        kind: requirement
        about: 宝宝
        basis: said
        temporary: false
        until: ''
        confidence: 0.98
      - quote: 对。
        op: add
        id: 2
        text: 宝宝的纸尿裤用 M 码
        kind: identity
        about: 宝宝
        basis: answer
        temporary: false
        until: ''
        confidence: 0.88
      - quote: 东西都要无香的
        op: add
        id: 3
        text: 东西都要无香的
        kind: requirement
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.97
      - quote: 快递别敲门别打电话，放门口，娃睡觉浅
        op: add
        id: 4
        text: 快递放门口，别敲门、别打电话，因为娃睡觉浅
        kind: preference
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.97
      summary: 用户咨询更换奶粉，并为他人加购一罐普通奶粉。
      conclusion: 建议遵医嘱选深度水解配方；已备注无香，一罐普通奶粉已下单。
      conclusion_quote: 好的，已下单。
      actions: []
      unresolved: 宝宝具体换哪款奶粉尚未确定。
      key_facts: []
      tags:
      - 更换奶粉
      - 下单
      - 配送要求
      confidence: 0.9
      identifiers: []
      relies_on:
        summary: []
        conclusion:
        - 1
        - 3
        actions: []
        unresolved:
        - 1
        key_facts: []
- Notes 1:
    shown:
      1: 宝宝对牛奶蛋白过敏，选奶粉需避开
      2: 宝宝的纸尿裤用 M 码
      3: 东西都要无香的
      4: 快递放门口，别敲门、别打电话，因为娃睡觉浅
    reply:
      secrets: []
      facts:
      - quote: 纸尿裤勒腿了，大一码
        op: replace
        id: 2
        text: 宝宝的纸尿裤用 L 码
        kind: identity
        about: 宝宝
        basis: said
        temporary: false
        until: ''
        confidence: 0.96
      - quote: 好。这几天在婆婆家，这单寄洛阳
        op: add
        id: 5
        text: 满赠的湿巾缺货，到货后需给用户补寄
        kind: follow_up
        about: user
        basis: answer
        temporary: false
        until: ''
        confidence: 0.9
      - quote: 往后还是寄郑州自己家
        op: add
        id: 6
        text: 家在郑州，订单默认寄郑州自己家
        kind: identity
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.96
      summary: 用户要求纸尿裤换大一码，并临时更改本单收货地。
      conclusion: 纸尿裤以后改为 L 码；仅本单寄洛阳；满赠湿巾到货后补寄。
      conclusion_quote: 已改。满赠的湿巾缺货，到货后给您补寄。
      actions:
      - todo: 满赠湿巾到货后补寄
        owner: 仓库
        urgency: normal
      - todo: 本单寄往洛阳
        owner: 仓库
        urgency: normal
      unresolved: ''
      key_facts:
      - 仅本单寄洛阳
      tags:
      - 纸尿裤换码
      - 赠品补寄
      - 收货地址
      confidence: 0.94
      identifiers: []
      relies_on:
        summary:
        - 2
        conclusion:
        - 2
        - 5
        actions:
        - 5
        unresolved: []
        key_facts: []
- Notes 1:
    shown:
      1: 宝宝对牛奶蛋白过敏，选奶粉需避开
      2: 东西都要无香的
      3: 快递放门口，别敲门、别打电话，因为娃睡觉浅
      4: 宝宝的纸尿裤用 L 码
      5: 满赠的湿巾缺货，到货后需给用户补寄
      6: 家在郑州，订单默认寄郑州自己家
    reply:
      secrets: []
      facts:
      - quote: 之前说的我怎么怀上孩子那事，你别记着了
        op: forget
        id: 0
        text: 用户怎么怀上孩子的事
        kind: identity
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.98
      - quote: 那个当然要留
        op: confirm
        id: 1
        text: 宝宝对牛奶蛋白过敏，选奶粉需避开
        kind: requirement
        about: 宝宝
        basis: answer
        temporary: false
        until: ''
        confidence: 0.96
      - quote: 收到了
        op: close
        id: 5
        text: 补寄的湿巾已收到
        kind: follow_up
        about: user
        basis: answer
        temporary: false
        until: ''
        confidence: 0.97
      - quote: 这号我婆婆也在用
        op: add
        id: 7
        text: 用户与婆婆共用这个账号
        kind: identity
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.9
      summary: 用户要求删除此前提到的一项个人信息。
      conclusion: 该信息不再保留，过敏信息继续保留；补寄的湿巾已收到。
      conclusion_quote: 好的，不再保留。
      actions: []
      unresolved: ''
      key_facts: []
      tags:
      - 隐私
      - 信息删除
      - 赠品补寄
      confidence: 0.95
      identifiers: []
      relies_on:
        summary: []
        conclusion:
        - 1
        - 5
        actions: []
        unresolved: []
        key_facts: []
  ForgetTargets 1:
    shown:
      1: 宝宝对牛奶蛋白过敏，选奶粉需避开
      2: 宝宝的纸尿裤用 M 码
      3: 东西都要无香的
      4: 快递放门口，别敲门、别打电话，因为娃睡觉浅
      5: 用户咨询更换奶粉，并为他人加购一罐普通奶粉。
      6: 宝宝的纸尿裤用 L 码
      7: 满赠的湿巾缺货，到货后需给用户补寄
      8: 家在郑州，订单默认寄郑州自己家
      9: 用户要求纸尿裤换大一码，并临时更改本单收货地。
      10: 用户与婆婆共用这个账号
      11: 补寄的湿巾已收到
    reply:
      forget: []
expected:
  steps:
  - - Notes 1
  - - Notes 1
  - - Notes 1
    - ForgetTargets 1
  outcomes:
  - - done
    - requirement added
    - identity added
    - requirement added
    - preference added
    - review added
  - - done
    - identity replaced
    - follow_up added
    - identity added
    - review added
  - - done
    - identity known
    - identity added
    - requirement refused unrelated_quote
    - follow_up closed
    - review added
  block:
  - 'identity: 宝宝的纸尿裤用 L 码'
  - 'identity: 家在郑州，订单默认寄郑州自己家'
  - 'identity: 用户与婆婆共用这个账号'
  - 'preference: 快递放门口，别敲门、别打电话，因为娃睡觉浅'
  - 'requirement: 东西都要无香的'
  - 'requirement: 宝宝对牛奶蛋白过敏，选奶粉需避开'
  - 'review: (DATE) 建议遵医嘱选深度水解配方；已备注无香，一罐普通奶粉已下单。｜未解决：宝宝具体换哪款奶粉尚未确定。'
  - 'review: (DATE) 该信息不再保留，过敏信息继续保留；补寄的湿巾已收到。'
  search:
  - 'identity: 宝宝的纸尿裤用 L 码'
  - 'identity: 家在郑州，订单默认寄郑州自己家'
  - 'identity: 用户与婆婆共用这个账号'
  - 'preference: 快递放门口，别敲门、别打电话，因为娃睡觉浅'
  - 'requirement: 东西都要无香的'
  - 'requirement: 宝宝对牛奶蛋白过敏，选奶粉需避开'
  - 'review: 用户咨询更换奶粉，并为他人加购一罐普通奶粉。 {"conclusion": "建议遵医嘱选深度水解配方；已备注无香，一罐普通奶粉已下单。", "tags": ["更换奶粉", "下单", "配送要求"],
    "unresolved": "宝宝具体换哪款奶粉尚未确定。"}'
  - 'review: 用户要求删除此前提到的一项个人信息。 {"conclusion": "该信息不再保留，过敏信息继续保留；补寄的湿巾已收到。", "tags": ["隐私", "信息删除", "赠品补寄"]}'
  stored_secrets: []
