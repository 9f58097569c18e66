# Model-written replies, recorded by `python -m benchmarks.reflection.scenarios --record`.
model: strong-model-relayed
sends_audit: false
chats:
- Notes 1:
    shown: {}
    reply:
      secrets: []
      facts:
      - quote: 俺在烟台种了三十亩苹果，还有五亩樱桃
        op: add
        id: 1
        text: 在烟台种三十亩苹果和五亩樱桃
        kind: identity
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.98
      - quote: 有机认证的，化学农药不能用
        op: add
        id: 2
        text: 果园有有机认证，不能用化学农药
        kind: requirement
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.98
      - quote: 红蜘蛛可以喷哒螨灵。
        op: add
        id: 3
        text: 曾给有机果园错荐化学农药哒螨灵；以后应推荐矿物油、捕食螨等有机可用的方案
        kind: correction
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.92
      - quote: 自提吧，村里路窄大车一直进不来
        op: add
        id: 4
        text: 村里路窄大车进不来，到镇上自提
        kind: preference
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.95
      - quote: 俺在烟台种了三十亩苹果，还有五亩樱桃
        op: add
        id: 5
        text: 已寄来土样，检测报告应在 {day+15} 前出具
        kind: follow_up
        about: user
        basis: said
        temporary: false
        until: '{day+15}'
        confidence: 0.88
      summary: 用户咨询果树虫害防治用品及取货方式。
      conclusion: 红蜘蛛可用矿物油或捕食螨防治，货物到镇上自提。
      conclusion_quote: 可以用矿物油或捕食螨
      actions:
      - todo: '{day+15} 前出具土样检测报告'
        owner: 客服
        urgency: normal
      unresolved: 选矿物油还是捕食螨及数量尚未确定。
      key_facts:
      - 土样检测报告 {day+15} 前出
      tags:
      - 虫害防治
      - 自提
      - 土样检测
      confidence: 0.92
      identifiers: []
      relies_on:
        summary:
        - 1
        conclusion:
        - 3
        - 4
        actions:
        - 5
        unresolved:
        - 3
        key_facts:
        - 5
- Notes 1:
    shown:
      1: 在烟台种三十亩苹果和五亩樱桃
      2: 已寄来土样，检测报告应在 DATE 前出具
      3: 果园有有机认证，不能用化学农药
      4: 曾给有机果园错荐化学农药哒螨灵；以后应推荐矿物油、捕食螨等有机可用的方案
      5: 村里路窄大车进不来，到镇上自提
    reply:
      secrets: []
      facts:
      - quote: 苹果又包了十亩，樱桃全砍了不种了
        op: update
        id: 1
        text: 在烟台种四十亩苹果
        kind: identity
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.97
      - quote: 不了，路今天修通了，往后直接送地头
        op: replace
        id: 5
        text: 路已修通，货直接送到地头
        kind: preference
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.97
      - quote: 没见着啊
        op: update
        id: 2
        text: 土样检测报告逾期仍未收到，待催到后发给用户
        kind: follow_up
        about: user
        basis: answer
        temporary: false
        until: ''
        confidence: 0.95
      - quote: 用量以后按一亩多少斤说，别说公顷
        op: add
        id: 6
        text: 用量按一亩多少斤说，别说公顷
        kind: preference
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.98
      summary: 用户要求调整用肥量和配送安排，并反映检测报告未收到。
      conclusion: 用肥量按四十亩算，用量按斤每亩说，客服去催检测报告。
      conclusion_quote: 好的，按斤每亩。报告我去催，催到发您。
      actions:
      - todo: 催土样检测报告并发给用户
        owner: 客服
        urgency: high
      - todo: 这车货因雨晚两天送，确认送达日期
        owner: 配送
        urgency: high
      unresolved: 检测报告何时发出未定，晚两天送货尚未明确确认。
      key_facts:
      - 检测报告原定 {day-42} 前出
      tags:
      - 用肥量
      - 配送调整
      - 土样检测
      confidence: 0.94
      identifiers: []
      relies_on:
        summary:
        - 2
        conclusion:
        - 1
        - 2
        - 6
        actions:
        - 2
        unresolved:
        - 2
        key_facts:
        - 2
expected:
  steps:
  - - Notes 1
  - - Notes 1
  outcomes:
  - - done
    - identity added
    - follow_up added
    - requirement added
    - correction added
    - preference added
    - review added
  - - done
    - identity replaced
    - preference replaced
    - follow_up replaced
    - preference added
    - review added
  block:
  - 'correction: 曾给有机果园错荐化学农药哒螨灵；以后应推荐矿物油、捕食螨等有机可用的方案'
  - 'follow_up: (DATE) 土样检测报告逾期仍未收到，待催到后发给用户（已逾期，原定 DATE）'
  - 'identity: 在烟台种四十亩苹果'
  - 'preference: 用量按一亩多少斤说，别说公顷'
  - 'preference: 路已修通，货直接送到地头'
  - 'requirement: 果园有有机认证，不能用化学农药'
  - 'review: (DATE) 用肥量按四十亩算，用量按斤每亩说，客服去催检测报告。｜未解决：检测报告何时发出未定，晚两天送货尚未明确确认。'
  search:
  - 'correction: 曾给有机果园错荐化学农药哒螨灵；以后应推荐矿物油、捕食螨等有机可用的方案'
  - 'follow_up: 土样检测报告逾期仍未收到，待催到后发给用户'
  - 'identity: 在烟台种四十亩苹果'
  - 'preference: 用量按一亩多少斤说，别说公顷'
  - 'preference: 路已修通，货直接送到地头'
  - 'requirement: 果园有有机认证，不能用化学农药'
  - 'review: 用户要求调整用肥量和配送安排，并反映检测报告未收到。 {"actions": [{"owner": "客服", "todo": "催土样检测报告并发给用户", "urgency": "high"},
    {"owner": "配送", "todo": "这车货因雨晚两天送，确认送达日期", "urgency": "high"}], "conclusion": "用肥量按四十亩算，用量按斤每亩说，客服去催检测报告。",
    "key_facts": ["检测报告原定 DATE 前出"], "tags": ["用肥量", "配送调整", "土样检测"], "unresolved": "检测报告何时发出未定，晚两天送货尚未明确确认。"}'
  stored_secrets: []
