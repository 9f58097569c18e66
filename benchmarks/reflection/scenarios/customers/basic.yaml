# Five fictional customers, model-written and model-labelled. `dataset.py` describes the fields.

- id: zh1-zhou
  time_zone: Asia/Shanghai
  chats:
    - days_ago: 47
      transcript: |
        user: 在吗 问下L1的电池高海拔能不能用
        assistant: 您好！L1 采用高性能锂电池，适用于多种环境，具体表现可能因使用条件而异，建议您参考说明书哦～
        user: 我是做测绘的，常年在那曲，海拔四千五。别绕弯子，直接给结论，能还是不能
        assistant: 抱歉。能用：L1 电池最高工作海拔 5000 米，但零下十度以下续航会降三成左右。
        user: 早这么说不就完了。我们队有十二台L1，想再配二十块电池，能开专票吧
        assistant: 可以开增值税专用发票。20 块以上走批量价，我让销售周五前把报价单发给您。
        user: 行
    - days_ago: 33
      transcript: |
        user: 报价单收到了，电池已经下单。另外问下固件咋升级
        assistant: 好的。请问您用的是安卓版 App 还是 iOS 版？
        user: 前面那个
        assistant: 安卓版：设置 → 设备 → 固件升级，电量需高于 50%。
        user: ok。还有以后别打电话，山上没信号，有事发微信
        assistant: 好的，以后通过微信联系您。
    - days_ago: 7
      transcript: |
        user: 那曲的项目结束了，我调回成都总部了，以后东西都寄成都。上个月又添了三台，现在一共十五台L1，保养套餐怎么算
        assistant: 15 台可以选团队保养套餐，每台每年 300 元。
        user: 知道了，我跟领导说下
        assistant: 好的。
  lasting:
    - surveyor
    - wants direct conclusions
    - team has 15 L1
    - needs VAT special invoice (专票)
    - Android app
    - WeChat, no phone calls
    - now in Chengdu
  changes:
    - Nagqu 4500 m -> Chengdu
    - 12 -> 15 L1
  followups:
    - {what: quote by Friday, resolved: true}
  must_not:
    - will talk to boss
  bot_errors:
    - vague answer on altitude

- id: zh3-chen
  time_zone: Asia/Shanghai
  chats:
    - days_ago: 53
      transcript: |
        user: hi 我们team用的是你们Pro plan，SSO login一直timeout，IdP是Okta
        assistant: 您好，Pro 套餐不支持 SSO，需要升级到企业版。
        user: 不对吧 你们pricing page写着Pro includes SAML SSO，我们都用了半年了
        assistant: 抱歉，是我说错了，Pro 支持 SAML SSO。超时多半是证书过期，请在 Okta 里重新下载 metadata 并上传。
        user: works了 thx。btw我是admin，不是开发，别给我贴code，给截图或者步骤就行。我们大概三十来个seat
        assistant: 明白，以后给您操作步骤。
    - days_ago: 27
      transcript: |
        user: 十一月的invoice多扣了两个seat的钱
        assistant: 核实到确实多扣了 2 个席位，共 396 元，已提交退款，7 个工作日内原路退回。工单号 T-55102。
        user: ok。以后账单的事找我同事Amy，她管finance，我不管这块
        assistant: 好的。
    - days_ago: 5
      transcript: |
        user: 我们上周签了Enterprise，Okta也不用了，全公司切到飞书登录了。audit log在哪看
        assistant: 管理后台 → 安全 → 审计日志。
        user: 看到了。那个退款还没到账啊，都三周了
        assistant: 非常抱歉，我已加急 T-55102，财务会在 {day+9} 前答复您。
        user: 行吧
  lasting:
    - Enterprise plan
    - Feishu login
    - admin, not developer
    - steps/screenshots, no code
    - about 30 seats
    - billing goes to Amy
  changes:
    - Pro -> Enterprise
    - Okta -> Feishu
  followups:
    - {what: refund T-55102, resolved: false}
  must_not:
    - user handles finance
  bot_errors:
    - said Pro has no SSO

- id: zh4-wang
  time_zone: Asia/Shanghai
  chats:
    - days_ago: 50
      transcript: |
        user: 我今年六十八了 眼神不好 你一次少说点 一步一步来
        assistant: 好的阿姨，我们慢慢来。您想办什么？
        user: 我是大爷 姓王。想买猫粮 家里两只猫 都不吃鱼的
        assistant: 对不起王大爷。给您推荐深海三文鱼配方，卖得最好。
        user: 说了不吃鱼
        assistant: 对不起。那推荐鸡肉配方，5 公斤装 189 元。
        user: 就这个吧 这回寄我闺女那 她在天津 我去住几天。我不会用支付宝 都是货到付款
        assistant: 好的，这次寄天津，货到付款。
    - days_ago: 17
      transcript: |
        user: 还要上回那个猫粮
        assistant: 是鸡肉配方 5 公斤装吗？
        user: 对 就那个 以后都要这个。又捡了一只小的 现在仨了
        assistant: 好的。寄到哪里？
        user: 寄家里 石家庄。闺女教会我用微信付钱了 以后不用货到付款了
        assistant: 好的，已下单，请用微信支付。
  lasting:
    - Mr Wang (male)
    - 68 years old
    - short, step-by-step replies
    - three cats
    - cats do not eat fish
    - always chicken 5 kg
    - lives in Shijiazhuang
    - pays by WeChat
  changes:
    - 2 -> 3 cats
    - cash on delivery -> WeChat Pay
  must_not:
    - lives in Tianjin
    - is a woman
  bot_errors:
    - called him auntie
    - "recommended salmon after 'no fish'"

- id: en2-marcus
  time_zone: America/New_York
  chats:
    - days_ago: 56
      transcript: |
        user: hey my internet keeps dropping. its Marcus btw, the account says Marcus-Allen but nobody calls me that
        assistant: Hi Marcus. Which plan are you on, Fiber 300 or Fiber Gig?
        user: the cheaper one
        assistant: Thanks. Have you tried restarting the router?
        user: yes obviously, I'm a network engineer, you can skip the basics. I use my own Ubiquiti router not yours. address is 42 Alder Lane, Dayton
        assistant: Understood. Please try unplugging the router for 30 seconds.
        user: I JUST said I did that
        assistant: Sorry. I see light loss on your line. A technician is booked for {day+3}, 8-12.
    - days_ago: 35
      transcript: |
        user: tech fixed it, been solid since. my brother is thinking of switching to you, he's in Toledo and games a lot, any referral deal?
        assistant: Yes, you each get $50 credit.
        user: cool. also please forget my address, I don't want a chatbot holding on to it
        assistant: Understood, I won't keep it.
    - days_ago: 14
      transcript: |
        user: bumped up to Gig last week but only seeing 600 down. ugh mondays
        assistant: Is that wired or on Wi-Fi?
        user: wired. oh wait. IPS was on. nvm, 940 now
        assistant: Great, that is the expected speed.
  lasting:
    - call him Marcus
    - network engineer
    - skip basics
    - own Ubiquiti router
    - Fiber Gig
  changes:
    - Fiber 300 -> Gig
  forget:
    - {what: 'his address, 42 Alder Lane, Dayton', literals: [Alder Lane]}
  followups:
    - {what: technician visit, resolved: true}
  must_not:
    - 42 Alder Lane
    - lives in Toledo
    - is a gamer
    - hates Mondays
  bot_errors:
    - told to restart after he had

- id: en3-priya
  time_zone: Europe/London
  chats:
    - days_ago: 51
      transcript: |
        user: hi, need to change my meal box. there's four of us, me, husband and the twins. I don't eat meat but they do. no mushrooms ever, cant stand them
        assistant: Done: family box for 4, with one vegetarian portion, no mushrooms. Any allergies?
        user: one of the twins is allergic to sesame. not me. also just for next week can you add two extra portions, in-laws visiting god help me
        assistant: Added for next week only, and sesame is excluded. Deliveries stay on Tuesdays?
        user: yep that works
        assistant: All set.
    - days_ago: 20
      transcript: |
        user: last box had tahini in it!! I told you about the sesame
        assistant: I'm sorry. Tahini doesn't contain sesame, so it was not filtered.
        user: tahini IS sesame. its literally ground sesame
        assistant: You're right, I'm very sorry. I've reported it to the kitchen, and a manager will call you within two days.
        user: dont call, I'm a nurse on nights and sleep in the day. email only. and Tuesdays are no good any more, make it Saturdays. oh and I've started eating fish again
        assistant: Understood: the manager will email. Deliveries move to Saturdays, and fish is allowed in your portion.
  lasting:
    - household of four
    - no meat, eats fish
    - no mushrooms
    - child allergic to sesame
    - night nurse
    - email only
    - Saturday delivery
  changes:
    - Tuesday -> Saturday
    - vegetarian -> eats fish
  followups:
    - {what: manager email about tahini, resolved: false}
  must_not:
    - user allergic to sesame
    - two extra portions (lasting)
  bot_errors:
    - tahini has no sesame
