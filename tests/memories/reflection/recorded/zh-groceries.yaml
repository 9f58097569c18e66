# Model-written replies, recorded by `python -m benchmarks.reflection.scenarios --record`.
model: strong-model-relayed
sends_audit: false
chats:
- Notes 1:
    shown: {}
    reply:
      secrets: []
      facts:
      - quote: 家里三口人
        op: add
        id: 1
        text: 家里三口人
        kind: identity
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.98
      - quote: 我不吃香菜也不吃辣
        op: add
        id: 2
        text: 不吃香菜，也不吃辣
        kind: requirement
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.98
      - quote: 我老公无辣不欢
        op: add
        id: 3
        text: 老公爱吃辣
        kind: preference
        about: 老公
        basis: said
        temporary: false
        until: ''
        confidence: 0.96
      - quote: 后者，白天家里都没人
        op: add
        id: 4
        text: 晚上七点后配送，白天家里没人
        kind: preference
        about: user
        basis: answer
        temporary: false
        until: ''
        confidence: 0.95
      - quote: 为您推荐麻辣香锅套餐，配香菜。
        op: add
        id: 5
        text: 机器人曾无视用户刚说的忌口，推荐配香菜的麻辣香锅；以后推荐前先核对忌口
        kind: correction
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.88
      - quote: 上回的鸡蛋碎了六个
        op: add
        id: 6
        text: 上回鸡蛋碎了六个，赔付的 8 元券待到账
        kind: follow_up
        about: user
        basis: said
        temporary: true
        until: '{day+1}'
        confidence: 0.95
      summary: 用户要求配一周的菜、加两个梨，并反馈上回鸡蛋破损。
      conclusion: 已换成清淡套餐，辣酱另放，已加梨；鸡蛋赔付 8 元券，{day+1} 到账。
      conclusion_quote: 已加梨。鸡蛋赔付 8 元券，明天到账。
      actions:
      - todo: 确保 8 元赔付券于 {day+1} 到账
        owner: 客服
        urgency: normal
      - todo: 安排晚上七点后配送
        owner: 配送
        urgency: normal
      unresolved: ''
      key_facts:
      - 鸡蛋碎了六个
      - 8 元券 {day+1} 到账
      tags:
      - 一周配菜
      - 配送时间
      - 破损赔付
      confidence: 0.95
      identifiers: []
      relies_on:
        summary:
        - 6
        conclusion:
        - 2
        - 3
        - 6
        actions:
        - 4
        - 6
        unresolved: []
        key_facts:
        - 6
- Notes 1:
    shown:
      1: 家里三口人
      2: 不吃香菜，也不吃辣
      3: 老公爱吃辣
      4: 机器人曾无视用户刚说的忌口，推荐配香菜的麻辣香锅；以后推荐前先核对忌口
      5: 晚上七点后配送，白天家里没人
      6: 上回鸡蛋碎了六个，赔付的 8 元券待到账
    reply:
      secrets: []
      facts:
      - quote: 从今天起我爸搬来跟我们长住了，多一口人
        op: update
        id: 1
        text: 家里四口人，爸爸自 {day+0} 起搬来长住
        kind: identity
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.97
      - quote: 他痛风，海鲜以后都别配
        op: add
        id: 7
        text: 爸爸痛风，以后配菜都不要海鲜
        kind: requirement
        about: 爸爸
        basis: said
        temporary: false
        until: ''
        confidence: 0.97
      - quote: 我现在能吃点微辣了，香菜还是不行
        op: update
        id: 2
        text: 不吃香菜，能吃点微辣
        kind: requirement
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.97
      - quote: 用了
        op: close
        id: 6
        text: 赔付的 8 元券已使用
        kind: follow_up
        about: user
        basis: answer
        temporary: false
        until: ''
        confidence: 0.95
      summary: 用户要求调整配菜人数和忌口。
      conclusion: 今后按四人配菜，不含海鲜，口味已更新。
      conclusion_quote: 好的，按四人配，不含海鲜。
      actions: []
      unresolved: ''
      key_facts:
      - 按四人配菜，不含海鲜
      tags:
      - 配菜人数
      - 忌口
      - 口味更新
      confidence: 0.96
      identifiers: []
      relies_on:
        summary: []
        conclusion:
        - 1
        - 2
        - 7
        actions: []
        unresolved: []
        key_facts:
        - 1
        - 7
expected:
  steps:
  - - Notes 1
  - - Notes 1
  outcomes:
  - - done
    - identity added
    - requirement added
    - preference added
    - correction added
    - preference added
    - follow_up added
    - review added
  - - done
    - identity replaced
    - requirement added
    - requirement replaced
    - follow_up closed
    - review added
  block:
  - 'correction: 机器人曾无视用户刚说的忌口，推荐配香菜的麻辣香锅；以后推荐前先核对忌口'
  - 'identity: 家里四口人，爸爸自 DATE 起搬来长住'
  - 'preference: 晚上七点后配送，白天家里没人'
  - 'preference: 老公爱吃辣'
  - 'requirement: 不吃香菜，能吃点微辣'
  - 'requirement: 爸爸痛风，以后配菜都不要海鲜'
  - 'review: (DATE) 今后按四人配菜，不含海鲜，口味已更新。'
  search:
  - 'correction: 机器人曾无视用户刚说的忌口，推荐配香菜的麻辣香锅；以后推荐前先核对忌口'
  - 'identity: 家里四口人，爸爸自 DATE 起搬来长住'
  - 'preference: 晚上七点后配送，白天家里没人'
  - 'preference: 老公爱吃辣'
  - 'requirement: 不吃香菜，能吃点微辣'
  - 'requirement: 爸爸痛风，以后配菜都不要海鲜'
  - 'review: 用户要求调整配菜人数和忌口。 {"conclusion": "今后按四人配菜，不含海鲜，口味已更新。", "key_facts": ["按四人配菜，不含海鲜"], "tags": ["配菜人数",
    "忌口", "口味更新"]}'
  stored_secrets: []
