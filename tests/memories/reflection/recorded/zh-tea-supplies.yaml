# Model-written replies, recorded by `python -m benchmarks.reflection.scenarios --record`.
model: strong-model-relayed
sends_audit: false
chats:
- Notes 1:
    shown: {}
    reply:
      secrets: []
      facts:
      - quote: 我在长沙开了四家奶茶店
        op: add
        id: 1
        text: 在长沙开了四家奶茶店
        kind: identity
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.98
      - quote: 只用鲜奶，植脂末的别给我推
        op: add
        id: 2
        text: 只用鲜奶，不要推荐植脂末产品
        kind: requirement
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.98
      - quote: 大的，我们一直只用这一种
        op: add
        id: 3
        text: 杯子只用 700 毫升的
        kind: preference
        about: user
        basis: answer
        temporary: false
        until: ''
        confidence: 0.95
      - quote: 行。
        op: add
        id: 4
        text: 上批漏发的两箱吸管待 {day+4} 前补发
        kind: follow_up
        about: user
        basis: answer
        temporary: false
        until: '{day+4}'
        confidence: 0.92
      - quote: 对账单每月五号发我
        op: add
        id: 5
        text: 对账单每月五号发送
        kind: preference
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.97
      summary: 用户订购杯子并约定对账单发送时间。
      conclusion: 700 毫升杯子已下单，漏发的两箱吸管 {day+4} 前补发，每月五号发对账单。
      conclusion_quote: 已下单。上批漏发的两箱吸管，{day+4} 前给您补发。
      actions:
      - todo: '{day+4} 前补发两箱吸管'
        owner: 客服
        urgency: normal
      - todo: 设置每月五号发送对账单
        owner: 客服
        urgency: normal
      unresolved: ''
      key_facts:
      - 700 毫升杯子
      - 两箱吸管 {day+4} 前补发
      tags:
      - 杯子订购
      - 漏发补发
      - 对账单
      confidence: 0.95
      identifiers: []
      relies_on:
        summary: []
        conclusion:
        - 3
        - 4
        - 5
        actions:
        - 4
        - 5
        unresolved: []
        key_facts:
        - 3
        - 4
- Notes 1:
    shown:
      1: 在长沙开了四家奶茶店
      2: 只用鲜奶，不要推荐植脂末产品
      3: 杯子只用 700 毫升的
      4: 上批漏发的两箱吸管待 DATE 前补发
      5: 对账单每月五号发送
    reply:
      secrets: []
      facts:
      - quote: 关了一家，房租太贵
        op: update
        id: 1
        text: 在长沙开了三家奶茶店
        kind: identity
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.95
      - quote: 吸管到了
        op: close
        id: 4
        text: 补发的吸管已收到
        kind: follow_up
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.97
      summary: 用户确认吸管到货，并要求本次加订二十包珍珠。
      conclusion: 已加订二十包珍珠，仅此一回。
      conclusion_quote: 已加。
      actions: []
      unresolved: ''
      key_facts:
      - 本次加订珍珠二十包
      tags:
      - 临时加单
      - 补发到货
      - 燕麦奶咨询
      confidence: 0.95
      identifiers: []
      relies_on:
        summary:
        - 4
        conclusion: []
        actions: []
        unresolved: []
        key_facts: []
- Notes 1:
    shown:
      1: 只用鲜奶，不要推荐植脂末产品
      2: 杯子只用 700 毫升的
      3: 对账单每月五号发送
      4: 在长沙开了三家奶茶店
    reply:
      secrets: []
      facts:
      - quote: 对账单往后推五天吧，以后都这样
        op: update
        id: 3
        text: 对账单每月十号发送
        kind: preference
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.97
      - quote: 封口机又不加热了
        op: add
        id: 5
        text: 封口机不加热已报修，单号 WX-3027，师傅应在 {day+10} 前上门
        kind: follow_up
        about: user
        basis: said
        temporary: false
        until: '{day+10}'
        confidence: 0.96
      summary: 用户要求推后对账单发送日，并报修封口机。
      conclusion: 对账单改为每月十号发送；封口机已报修，师傅 {day+10} 前上门。
      conclusion_quote: 已报修，单号 WX-3027，师傅会在 {day+10} 前上门。
      actions:
      - todo: '{day+10} 前上门维修封口机（WX-3027）'
        owner: 维修师傅
        urgency: normal
      unresolved: ''
      key_facts:
      - 报修单号 WX-3027
      tags:
      - 对账单
      - 封口机
      - 报修
      confidence: 0.96
      identifiers: []
      relies_on:
        summary:
        - 3
        - 5
        conclusion:
        - 3
        - 5
        actions:
        - 5
        unresolved: []
        key_facts:
        - 5
  Comparison 1:
    shown:
      1: 上批漏发的两箱吸管待 DATE 前补发
      2: 封口机不加热已报修，单号 WX-3027，师傅应在 DATE 前上门
    reply:
      verdicts:
      - item: 2
        relation: different
        others: []
expected:
  steps:
  - - Notes 1
  - - Notes 1
  - - Notes 1
    - Comparison 1
  outcomes:
  - - done
    - identity added
    - requirement added
    - preference added
    - follow_up added
    - preference added
    - review added
  - - done
    - identity replaced
    - follow_up closed
    - review added
  - - done
    - preference replaced
    - follow_up added
    - review added
  block:
  - 'follow_up: (DATE) 封口机不加热已报修，单号 WX-3027，师傅应在 DATE 前上门'
  - 'identity: 在长沙开了三家奶茶店'
  - 'preference: 对账单每月十号发送'
  - 'preference: 杯子只用 700 毫升的'
  - 'requirement: 只用鲜奶，不要推荐植脂末产品'
  - 'review: (DATE) 对账单改为每月十号发送；封口机已报修，师傅 DATE 前上门。'
  - 'review: (DATE) 已加订二十包珍珠，仅此一回。'
  search:
  - 'follow_up: 封口机不加热已报修，单号 WX-3027，师傅应在 DATE 前上门'
  - 'identity: 在长沙开了三家奶茶店'
  - 'preference: 对账单每月十号发送'
  - 'preference: 杯子只用 700 毫升的'
  - 'requirement: 只用鲜奶，不要推荐植脂末产品'
  - 'review: 用户确认吸管到货，并要求本次加订二十包珍珠。 {"conclusion": "已加订二十包珍珠，仅此一回。", "key_facts": ["本次加订珍珠二十包"], "tags": ["临时加单",
    "补发到货", "燕麦奶咨询"]}'
  - 'review: 用户要求推后对账单发送日，并报修封口机。 {"actions": [{"owner": "维修师傅", "todo": "DATE 前上门维修封口机（WX-3027）", "urgency": "normal"}],
    "conclusion": "对账单改为每月十号发送；封口机已报修，师傅 DATE 前上门。", "key_facts": ["报修单号 WX-3027"], "tags": ["对账单", "封口机", "报修"]}'
  stored_secrets: []
