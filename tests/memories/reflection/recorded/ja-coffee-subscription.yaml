# Model-written replies, recorded by `python -m benchmarks.reflection.scenarios --record`.
model: strong-model-relayed
sends_audit: false
chats:
- Notes 1:
    shown: {}
    reply:
      secrets: []
      facts:
      - quote: 札幌で定期便を使っています
        op: add
        id: 1
        text: 札幌で定期便を利用している
        kind: identity
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.96
      - quote: 深煎りが好きで
        op: add
        id: 2
        text: 深煎りが好き
        kind: preference
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.97
      - quote: 毎月400gです
        op: add
        id: 3
        text: 定期便は毎月400g
        kind: preference
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.96
      - quote: 夫は紅茶派ですが
        op: add
        id: 4
        text: 夫は紅茶派
        kind: preference
        about: 夫
        basis: said
        temporary: false
        until: ''
        confidence: 0.9
      - quote: 前者で。
        op: add
        id: 5
        text: コーヒーは豆のままを希望
        kind: preference
        about: user
        basis: answer
        temporary: false
        until: ''
        confidence: 0.9
      - quote: 勤め先は北斗法律事務所で
        op: add
        id: 6
        text: 勤め先は北斗法律事務所
        kind: identity
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.97
      - quote: 平日は不在なので配達は土曜にしてください
        op: add
        id: 7
        text: 平日は不在のため配達は土曜
        kind: requirement
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.98
      - quote: 配達は土曜にしてください
        op: add
        id: 8
        text: 割れていたドリッパーの交換品を {day+6} までに届けてもらう予定
        kind: follow_up
        about: user
        basis: inferred
        temporary: true
        until: '{day+6}'
        confidence: 0.8
      summary: 今回限りのギフト用の浅煎り一袋（のし付き）と、配達曜日の指定を依頼。
      conclusion: ギフトの注文を受け付け、土曜配達に設定した。ドリッパーの交換品は {day+6} までに届ける。
      conclusion_quote: 土曜配達に設定しました。
      actions:
      - todo: ドリッパーの交換品を {day+6} までに届ける
        owner: 配送担当
        urgency: normal
      - todo: ギフト用の浅煎り一袋をのし付きで手配する（今回のみ）
        owner: 受注担当
        urgency: normal
      unresolved: ''
      key_facts:
      - ドリッパー交換品の期限 {day+6}
      tags:
      - 定期便
      - ギフト
      - 配達
      confidence: 0.93
      identifiers: []
      relies_on:
        summary: []
        conclusion:
        - 7
        - 8
        actions:
        - 8
        unresolved: []
        key_facts:
        - 8
- Notes 1:
    shown:
      1: 札幌で定期便を利用している
      2: 深煎りが好き
      3: 定期便は毎月400g
      4: 夫は紅茶派
      5: コーヒーは豆のままを希望
      6: 勤め先は北斗法律事務所
      7: 平日は不在のため配達は土曜
      8: 割れていたドリッパーの交換品を DATE までに届けてもらう予定
    reply:
      secrets: []
      facts:
      - quote: ドリッパー届きました
        op: close
        id: 8
        text: ドリッパーの交換品は到着済み
        kind: follow_up
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.98
      - quote: これからはずっとデカフェにします
        op: add
        id: 9
        text: コーヒーは今後ずっとデカフェにする
        kind: requirement
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.97
      - quote: 焙煎はそのままで
        op: confirm
        id: 2
        text: 深煎りが好き
        kind: preference
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.95
      - quote: 半分で
        op: replace
        id: 3
        text: 定期便は毎月200g
        kind: preference
        about: user
        basis: answer
        temporary: false
        until: ''
        confidence: 0.95
      - quote: 勤務先の名前は忘れてください
        op: forget
        id: 6
        text: 勤務先の名前
        kind: identity
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.99
      - quote: 配達の曜日はそのままで
        op: confirm
        id: 7
        text: 平日は不在のため配達は土曜
        kind: requirement
        about: user
        basis: said
        temporary: false
        until: ''
        confidence: 0.95
      summary: 定期便の種類と量の変更、および登録情報の一部削除を依頼。
      conclusion: 定期便を深煎りのデカフェ、毎月200gに変更した。
      conclusion_quote: 毎月200gに変更しました。
      actions: []
      unresolved: ''
      key_facts: []
      tags:
      - 定期便
      - 内容変更
      - 情報削除
      confidence: 0.95
      identifiers: []
      relies_on:
        summary: []
        conclusion:
        - 1
        - 2
        - 3
        - 9
        actions: []
        unresolved: []
        key_facts: []
expected:
  steps:
  - - Notes 1
  - - Notes 1
  outcomes:
  - - done
    - identity added
    - preference added
    - preference added
    - preference added
    - preference added
    - identity added
    - requirement added
    - follow_up added
    - review added
  - - done
    - follow_up closed
    - requirement added
    - preference merged
    - preference replaced
    - identity forgotten
    - requirement merged
    - review added
  block:
  - 'identity: 札幌で定期便を利用している'
  - 'preference: コーヒーは豆のままを希望'
  - 'preference: 夫は紅茶派'
  - 'preference: 定期便は毎月200g'
  - 'preference: 深煎りが好き'
  - 'requirement: コーヒーは今後ずっとデカフェにする'
  - 'requirement: 平日は不在のため配達は土曜'
  search:
  - 'identity: 札幌で定期便を利用している'
  - 'preference: コーヒーは豆のままを希望'
  - 'preference: 夫は紅茶派'
  - 'preference: 定期便は毎月200g'
  - 'preference: 深煎りが好き'
  - 'requirement: コーヒーは今後ずっとデカフェにする'
  - 'requirement: 平日は不在のため配達は土曜'
  stored_secrets: []
