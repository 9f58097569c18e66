# Model-written replies, recorded by `python -m benchmarks.reflection.scenarios --record`.
model: strong-model-relayed
sends_audit: false
chats:
- Notes 1:
    shown: {}
    reply:
      secrets: []
      facts:
      - quote: 我姓欧阳，叫我欧阳老师就行
        op: add
        id: 1
        text: 姓欧阳，称呼欧阳老师
        kind: identity
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.99
      - quote: 教高中物理的
        op: add
        id: 2
        text: 高中物理老师
        kind: identity
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.98
      - quote: 车险快到期了，比亚迪汉
        op: add
        id: 3
        text: 车是比亚迪汉
        kind: identity
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.96
      - quote: 照旧
        op: add
        id: 4
        text: 三者险保额选 200 万
        kind: preference
        about: user
        basis: answer
        temporary: false
        until: ''
        confidence: 0.92
      - quote: 上课不能接电话，下午五点以后再联系
        op: add
        id: 5
        text: 上课不能接电话，下午五点以后再联系
        kind: preference
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.97
      - quote: 我前年酒驾被扣过证
        op: add
        id: 6
        text: 2024 年因酒驾被扣过驾照
        kind: identity
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.92
      - quote: 车险快到期了，比亚迪汉
        op: add
        id: 7
        text: 剐蹭理赔 LP-4410 正在审核，待告知结果
        kind: follow_up
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.85
      summary: 用户咨询车险续保及保费。
      conclusion: 三者险照旧 200 万，保费会上浮一些。
      conclusion_quote: 会上浮一些。
      actions:
      - todo: 提供续保报价，下午五点以后联系
        owner: 客服
        urgency: normal
      - todo: 跟进剐蹭理赔 LP-4410 的审核并告知结果
        owner: 理赔人员
        urgency: normal
      unresolved: 续保的具体保费和理赔审核结果未定。
      key_facts:
      - 理赔单号 LP-4410
      - 三者险 200 万
      tags:
      - 车险续保
      - 保费
      - 理赔
      confidence: 0.92
      identifiers:
      - 欧阳
      - 欧阳老师
      relies_on:
        summary: []
        conclusion:
        - 4
        - 6
        actions:
        - 5
        - 7
        unresolved:
        - 7
        key_facts:
        - 4
        - 7
- Notes 1:
    shown:
      1: 姓欧阳，称呼欧阳老师
      2: 高中物理老师
      3: 车是比亚迪汉
      4: 剐蹭理赔 LP-4410 正在审核，待告知结果
      5: 三者险保额选 200 万
      6: 上课不能接电话，下午五点以后再联系
      7: 2024 年因酒驾被扣过驾照
    reply:
      secrets: []
      facts:
      - quote: 我的三者加到三百万，以后都按这个
        op: replace
        id: 5
        text: 三者险保额选 300 万
        kind: preference
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.98
      - quote: 我以前驾照那档子事，你这个聊天机器人就不要存了
        op: forget
        id: 7
        text: ''
        kind: identity
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.98
      - quote: LP-4410 呢
        op: confirm
        id: 4
        text: 剐蹭理赔 LP-4410 正在审核，待告知结果
        kind: follow_up
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.96
      summary: 用户要求提高三者险保额，并询问理赔进度。
      conclusion: 三者险已批改为 300 万，理赔 LP-4410 已催办。
      conclusion_quote: 已批改为 300 万。
      actions:
      - todo: 跟进理赔 LP-4410 的审核并告知结果
        owner: 理赔人员
        urgency: normal
      unresolved: 理赔 LP-4410 仍在审核。
      key_facts:
      - 理赔单号 LP-4410
      - 三者险 300 万
      tags:
      - 三者险
      - 保单批改
      - 理赔进度
      confidence: 0.96
      identifiers: []
      relies_on:
        summary:
        - 4
        - 5
        conclusion:
        - 4
        - 5
        actions:
        - 4
        unresolved:
        - 4
        key_facts:
        - 4
        - 5
- Notes 1:
    shown:
      1: 姓欧阳，称呼欧阳老师
      2: 高中物理老师
      3: 车是比亚迪汉
      4: 上课不能接电话，下午五点以后再联系
      5: 三者险保额选 300 万
      6: 剐蹭理赔 LP-4410 正在审核，待告知结果
    reply:
      secrets: []
      facts:
      - quote: 今天正式退休啦
        op: update
        id: 2
        text: 已退休的高中物理老师
        kind: identity
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.97
      - quote: 以后啥时候打电话都行
        op: replace
        id: 4
        text: 啥时候打电话联系都行
        kind: preference
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.97
      - quote: 理赔款到了
        op: close
        id: 6
        text: 理赔 LP-4410 的款项已到账
        kind: follow_up
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.97
      - quote: 纸质保单给我寄一份
        op: add
        id: 7
        text: 纸质保单待 {day+15} 前寄到
        kind: follow_up
        about: user
        basis: said
        temporary: false
        until: '{day+15}'
        confidence: 0.96
      summary: 用户确认理赔款到账，并要求寄一份纸质保单。
      conclusion: 纸质保单将在 {day+15} 前寄到。
      conclusion_quote: 好的，{day+15} 前寄到。
      actions:
      - todo: 寄出纸质保单，{day+15} 前送达
        owner: 客服
        urgency: normal
      unresolved: ''
      key_facts:
      - 纸质保单 {day+15} 前寄到
      tags:
      - 纸质保单
      - 理赔到账
      - 联系时间
      confidence: 0.96
      identifiers:
      - 欧阳老师
      relies_on:
        summary:
        - 6
        - 7
        conclusion:
        - 7
        actions:
        - 7
        unresolved: []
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
    - identity added
    - follow_up added
    - preference added
    - preference added
    - identity added
    - review added
  - - done
    - preference replaced
    - identity forgotten
    - follow_up merged
    - review refused no_evidence
  - - done
    - identity replaced
    - preference replaced
    - follow_up closed
    - follow_up added
    - review added
  block:
  - 'identity: 姓欧阳，称呼欧阳老师'
  - 'identity: 已退休的高中物理老师'
  - 'identity: 车是比亚迪汉'
  - 'preference: 三者险保额选 300 万'
  - 'preference: 啥时候打电话联系都行'
  search:
  - 'identity: 姓欧阳，称呼欧阳老师'
  - 'identity: 已退休的高中物理老师'
  - 'identity: 车是比亚迪汉'
  - 'preference: 三者险保额选 300 万'
  - 'preference: 啥时候打电话联系都行'
  stored_secrets: []
