# Model-written replies, recorded by `python -m benchmarks.reflection.scenarios --record`.
model: strong-model-relayed
sends_audit: false
chats:
- Notes 1:
    shown: {}
    reply:
      secrets: []
      facts:
      - quote: 我是公司 HR
        op: add
        id: 1
        text: 是公司 HR
        kind: identity
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.97
      - quote: 我们八十个人
        op: add
        id: 2
        text: 所在公司有八十人
        kind: identity
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.96
      - quote: 苏州和合肥两地交社保
        op: add
        id: 3
        text: 公司在苏州和合肥两地交社保
        kind: identity
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.97
      - quote: 每月十五号发薪
        op: add
        id: 4
        text: 公司每月十五号发薪
        kind: identity
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.97
      - quote: 不是客户端
        op: add
        id: 5
        text: 使用网页版
        kind: identity
        about: user
        basis: answer
        temporary: false
        until: ''
        confidence: 0.9
      - quote: 导入老报错
        op: add
        id: 6
        text: 合肥基数算错的缺陷 BUG-914 修复后需通知用户
        kind: follow_up
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.92
      summary: 用户反馈导入总是报错。
      conclusion: 网页版需使用新模板；合肥基数算错确认为缺陷 BUG-914，修复后通知。
      conclusion_quote: 网页版请用新模板。合肥基数算错是我们的缺陷，编号 BUG-914，修复后通知您。
      actions:
      - todo: 修复 BUG-914 并通知用户
        owner: 技术支持
        urgency: high
      - todo: 尽快修改在对话中发送过的测试账号口令
        owner: 用户
        urgency: high
      unresolved: BUG-914 修复时间未定，换新模板后能否正常导入尚未确认。
      key_facts:
      - BUG-914
      tags:
      - 导入报错
      - 社保基数
      - 产品缺陷
      confidence: 0.92
      identifiers: []
      relies_on:
        summary: []
        conclusion:
        - 3
        - 5
        - 6
        actions:
        - 6
        unresolved:
        - 6
        key_facts:
        - 6
- Notes 1:
    shown:
      1: 是公司 HR
      2: 所在公司有八十人
      3: 公司在苏州和合肥两地交社保
      4: 公司每月十五号发薪
      5: 合肥基数算错的缺陷 BUG-914 修复后需通知用户
      6: 使用网页版
    reply:
      secrets: []
      facts:
      - quote: 合肥撤了，换成了南京，苏州不变
        op: update
        id: 3
        text: 公司在苏州和南京两地交社保
        kind: identity
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.97
      - quote: 人数没动
        op: confirm
        id: 2
        text: 所在公司有八十人
        kind: identity
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.94
      - quote: 不用了，用不着了
        op: close
        id: 5
        text: BUG-914 无需再跟进
        kind: follow_up
        about: user
        basis: answer
        temporary: false
        until: ''
        confidence: 0.96
      - quote: 我的报表一律要 Excel
        op: add
        id: 7
        text: 报表一律要 Excel 格式
        kind: preference
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.98
      summary: 用户变更社保城市、询问扩容价格并设置报表格式。
      conclusion: 已添加南京；BUG-914 不再跟进；五百人约每年六万元；报表默认导出 Excel。
      conclusion_quote: 五百人约每年六万元。您的报表默认导出 Excel。
      actions: []
      unresolved: ''
      key_facts:
      - BUG-914
      tags:
      - 社保城市
      - 价格咨询
      - 报表格式
      confidence: 0.94
      identifiers: []
      relies_on:
        summary: []
        conclusion:
        - 3
        - 5
        - 7
        actions: []
        unresolved: []
        key_facts:
        - 5
- Notes 1:
    shown:
      1: 是公司 HR
      2: 公司每月十五号发薪
      3: 使用网页版
      4: 所在公司有八十人
      5: 公司在苏州和南京两地交社保
      6: 报表一律要 Excel 格式
    reply:
      secrets: []
      facts:
      - quote: 我头一回聊天时说的我个人的打算，当我没说过，别留记录
        op: forget
        id: 0
        text: 用户头一回聊天时说的个人打算
        kind: identity
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.97
      - quote: 个税申报接口什么时候给我们开
        op: add
        id: 7
        text: 个税申报接口（申请 SQ-208）需在 {day+12} 前开通并通知用户
        kind: follow_up
        about: user
        basis: said
        temporary: true
        until: '{day+12}'
        confidence: 0.96
      summary: 用户要求删除一项此前的信息，并询问个税申报接口的开通时间。
      conclusion: 已提交申请 SQ-208，{day+12} 前开通，开通后通知用户。
      conclusion_quote: 已提交申请 SQ-208，{day+12} 前开通。
      actions:
      - todo: '{day+12} 前开通个税申报接口（SQ-208）并通知用户'
        owner: 客服
        urgency: normal
      unresolved: ''
      key_facts:
      - SQ-208
      tags:
      - 个税申报接口
      - 开通申请
      - 信息删除
      confidence: 0.95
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
  ForgetTargets 1:
    shown:
      1: 是公司 HR
      2: 所在公司有八十人
      3: 公司在苏州和合肥两地交社保
      4: 公司每月十五号发薪
      5: 合肥基数算错的缺陷 BUG-914 修复后需通知用户
      6: 使用网页版
      7: 用户反馈导入总是报错。
      8: 公司在苏州和南京两地交社保
      9: 报表一律要 Excel 格式
      10: 个税申报接口（申请 SQ-208）需在 DATE 前开通并通知用户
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
    - identity added
    - identity added
    - identity added
    - identity added
    - follow_up added
    - identity added
    - review added
  - - done
    - identity replaced
    - identity merged
    - follow_up closed
    - preference added
    - review refused no_evidence
  - - done
    - identity known
    - follow_up added
    - review added
  block:
  - 'follow_up: (DATE) 个税申报接口（申请 SQ-208）需在 DATE 前开通并通知用户'
  - 'identity: 使用网页版'
  - 'identity: 公司在苏州和南京两地交社保'
  - 'identity: 公司每月十五号发薪'
  - 'identity: 所在公司有八十人'
  - 'identity: 是公司 HR'
  - 'preference: 报表一律要 Excel 格式'
  - 'review: (DATE) 已提交申请 SQ-208，DATE 前开通，开通后通知用户。'
  search:
  - 'follow_up: 个税申报接口（申请 SQ-208）需在 DATE 前开通并通知用户'
  - 'identity: 使用网页版'
  - 'identity: 公司在苏州和南京两地交社保'
  - 'identity: 公司每月十五号发薪'
  - 'identity: 所在公司有八十人'
  - 'identity: 是公司 HR'
  - 'preference: 报表一律要 Excel 格式'
  - 'review: 用户要求删除一项此前的信息，并询问个税申报接口的开通时间。 {"actions": [{"owner": "客服", "todo": "DATE 前开通个税申报接口（SQ-208）并通知用户", "urgency":
    "normal"}], "conclusion": "已提交申请 SQ-208，DATE 前开通，开通后通知用户。", "key_facts": ["SQ-208"], "tags": ["个税申报接口", "开通申请",
    "信息删除"]}'
  stored_secrets: []
