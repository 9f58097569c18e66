# Model-written sample data. All people and shops are fictional.
# Conversations of weeks 1 to 4, oldest first.

- id: ys-0001
  user: wx_haitao
  days_ago: 83
  time: "15:36"
  messages:
    - user: "有大码的家居服吗 220斤 一般得4XL"
    - bot: "有的，纯棉家居服最大到5XL，4XL适合200到230斤。"
    - user: "裤腰别太紧就行，在家写代码一坐一天"
    - bot: "这款是抽绳加宽松紧腰，久坐不勒。"
  reflection:
    summary: "顾客找久坐不勒腰的大码家居服，客服推荐了4XL纯棉款。"
    relies_on: {summary: [0], conclusion: [0]}
    facts:
      - kind: preference
        text: "穿4XL码"
        quote: "一般得4XL"
        confidence: 0.93
      - kind: identity
        text: "居家办公的程序员"
        quote: "在家写代码一坐一天"
        confidence: 0.58
        stated: false
        decision: approve
        decided_days_ago: 82
    conclusion: "纯棉家居服4XL合适。"
    conclusion_quote: "4XL适合200到230斤"
    tags: [尺码, 商品推荐, 面料]
    confidence: 0.9
  audit: []

- id: ys-0002
  user: wx_zhouxiao
  days_ago: 82
  time: "12:41"
  messages:
    - user: "你好，想买两件上班穿的衬衫，我在杭州当小学老师，不能太花哨"
    - bot: "老师好！棉质小方领和醋酸飘带款都很素净，有米白、雾蓝、浅灰三色。您平时穿什么码，预算大概多少？"
    - user: "平时穿M码，单件预算300以内吧。我喜欢雾蓝这种低饱和的颜色"
    - bot: "那推荐雾蓝色小方领，169元，M码有现货，抬手写板书也不绷。"
      feedback: good
  reflection:
    summary: "顾客挑选上班穿的衬衫，客服推荐了169元的雾蓝色小方领M码。"
    relies_on: {summary: [1], conclusion: [1]}
    facts:
      - kind: identity
        text: "在杭州当小学老师"
        quote: "我在杭州当小学老师"
        confidence: 0.96
        decision: approve
        decided_days_ago: 81
      - kind: preference
        text: "穿M码"
        quote: "平时穿M码"
        confidence: 0.95
        decision: approve
        decided_days_ago: 78
      - kind: requirement
        text: "单件预算300元以内"
        quote: "单件预算300以内"
        confidence: 0.93
      - kind: preference
        text: "喜欢低饱和的颜色"
        quote: "我喜欢雾蓝这种低饱和的颜色"
        confidence: 0.9
    conclusion: "推荐雾蓝色小方领衬衫M码，169元，有现货。"
    conclusion_quote: "推荐雾蓝色小方领，169元，M码有现货"
    tags: [商品推荐, 尺码, 预算]
    confidence: 0.92

- id: ys-0003
  user: app_chenmo
  days_ago: 80
  time: "22:18"
  messages:
    - user: "裤子买回来先放着，多久内能退？我做审计的，老出差，不一定马上试"
    - bot: "签收后15天内都可以无理由退货，您不用着急。"
    - user: "行。腰围32，只穿黑色和藏青，寄北京朝阳，我住那边"
    - bot: "好的，藏青免烫西裤32码有现货，48小时内发出。"
  reflection:
    summary: "经常出差的顾客购买藏青西裤并询问退货期限，客服答复为15天。"
    relies_on: {summary: [0], conclusion: [2]}
    facts:
      - kind: identity
        text: "从事审计工作，经常出差"
        quote: "我做审计的，老出差"
        confidence: 0.93
      - kind: identity
        text: "住在北京朝阳"
        quote: "寄北京朝阳，我住那边"
        confidence: 0.92
        decision: approve
        decided_days_ago: 77
      - kind: preference
        text: "裤子穿32码"
        quote: "腰围32"
        confidence: 0.9
      - kind: preference
        text: "只穿黑色和藏青色"
        quote: "只穿黑色和藏青"
        confidence: 0.92
    conclusion: "藏青免烫西裤32码48小时内发出。"
    conclusion_quote: "藏青免烫西裤32码有现货，48小时内发出"
    tags: [退货退款, 尺码, 发货]
    confidence: 0.84
  audit:
    - issue_type: policy_error
      issue_description: "把无理由退货期限说成15天，实际是签收后7天。"
      correct_approach: "无理由退货是签收后7天内，15天只适用于换码。先确认签收了几天再答复。"
      applicable_scenario: "顾客询问多久之内可以退货"
      example_queries:
        - "几天内可以退货？"
        - "不想要了还能退吗"
        - "收到一个多星期了还来得及退吗"
        - "无理由退货期限是多久"
        - "退货有时间限制吗"
      quote: "签收后15天内都可以无理由退货"
      confidence: 0.9
      decision: approve
      decided_days_ago: 52

- id: ys-0004
  user: tb_linjie_bnb
  days_ago: 79
  time: "10:12"
  messages:
    - user: "我在大理开民宿，八间房，床品要整批换。只要纯白的，经得住天天洗"
    - bot: "推荐60支长绒棉酒店款四件套，纯白，可机洗，每套239元。床是多宽的？"
    - user: "全是一米八的床。每单都要开公司抬头的发票"
    - bot: "好的，1.8米规格库存充足。确认收货后在订单页申请电子普通发票，可以写公司抬头。"
      feedback: good
  reflection:
    summary: "民宿经营者为八间客房选床品，客服推荐纯白酒店款并说明开票方法。"
    relies_on: {summary: [0, 1], conclusion: [2]}
    facts:
      - kind: identity
        text: "在大理经营一家八间房的民宿"
        quote: "我在大理开民宿，八间房"
        confidence: 0.97
        decision: approve
        decided_days_ago: 77
      - kind: preference
        text: "床品只要纯白色"
        quote: "只要纯白的"
        confidence: 0.93
      - kind: requirement
        text: "床品规格为1.8米"
        quote: "全是一米八的床"
        confidence: 0.92
      - kind: requirement
        text: "每单都要公司抬头的发票"
        quote: "每单都要开公司抬头的发票"
        confidence: 0.95
    conclusion: "推荐60支长绒棉四件套1.8米规格，每套239元。"
    conclusion_quote: "推荐60支长绒棉酒店款四件套"
    tags: [家纺, 批量采购, 地址与订单, 商品推荐]
    confidence: 0.94

- id: ys-0005
  user: wx_tangtang_ma
  days_ago: 77
  time: "21:40"
  messages:
    - user: "女儿三岁，有湿疹，贴身的只能穿纯棉。睡衣三套一共327，20的券和满减能一起用吗"
    - bot: "这款是A类纯棉，没有内标。优惠券可以和满300减40叠加，到手267元。"
    - user: "好嘞，她穿100码"
    - bot: "100码三个花色都有货，放心拍。"
  reflection:
    summary: "顾客给有湿疹的女儿买三套纯棉睡衣，客服称优惠可以叠加。"
    relies_on: {summary: [0, 1], conclusion: [2]}
    facts:
      - kind: identity
        text: "有一个三岁的女儿"
        quote: "女儿三岁"
        confidence: 0.95
      - kind: requirement
        text: "女儿有湿疹，贴身衣物只能穿纯棉"
        quote: "有湿疹，贴身的只能穿纯棉"
        confidence: 0.97
        decision: approve
        decided_days_ago: 73
      - kind: preference
        text: "女儿穿100码"
        quote: "她穿100码"
        confidence: 0.92
    conclusion: "选定三套A类纯棉睡衣，100码有货。"
    conclusion_quote: "100码三个花色都有货"
    tags: [童装, 面料, 优惠]
    confidence: 0.87
  audit:
    - issue_type: policy_error
      issue_description: "告诉顾客优惠券可以和满减叠加，实际只能二选一。"
      correct_approach: "任何优惠券都不能与满减叠加，每单限一张。分别算出两种价格，推荐更划算的一种。"
      applicable_scenario: "顾客询问优惠券、满减或到手价"
      example_queries:
        - "券和满减能一起用吗"
        - "到手价是多少？"
        - "优惠可以叠加吗"
        - "怎么买最划算"
        - "用了券还参加活动吗"
      quote: "优惠券可以和满300减40叠加"
      confidence: 0.88
      decision: approve
      decided_days_ago: 60

- id: ys-0006
  user: wx_qiuqiu
  days_ago: 76
  time: "03:15"
  messages:
    - user: "刚下夜班，有没有遮光好的窗帘，当护士的白天得补觉"
    - bot: "三层全遮光成品帘遮光率约99%，宽2米的159元，挂钩款不用打孔。"
    - user: "租的房子正好不能打孔，就它了"
    - bot: "好的，48小时内发货。"
      feedback: good
  reflection:
    summary: "上夜班的护士选购免打孔的全遮光窗帘。"
    relies_on: {summary: [0, 1]}
    facts:
      - kind: identity
        text: "护士，需要上夜班"
        quote: "刚下夜班，有没有遮光好的窗帘，当护士的白天得补觉"
        confidence: 0.92
      - kind: requirement
        text: "租房住，不能打孔"
        quote: "租的房子正好不能打孔"
        confidence: 0.9
      - kind: identity
        text: "独自居住"
        quote: "租的房子"
        confidence: 0.4
        stated: false
        decision: reject
        decided_days_ago: 75
    conclusion: "选定159元的三层全遮光成品帘。"
    conclusion_quote: "三层全遮光成品帘遮光率约99%"
    tags: [家纺, 商品推荐, 发货]
    confidence: 0.91

- id: ys-0007
  user: guest_7f31
  days_ago: 75
  time: "11:11"
  consent: false
  messages:
    - user: "你们有实体店吗"
    - bot: "目前只有线上店铺，签收后7天内可以无理由退货。"

- id: ys-0008
  user: wx_zhouxiao
  days_ago: 74
  time: "20:15"
  messages:
    - user: "那件真丝半裙能扔洗衣机吗"
    - bot: "可以的，真丝半裙直接机洗就行，选常规模式。"
      feedback: bad
      comment: "水洗标上画着不能机洗"
    - user: "啊？我刚翻了水洗标，写的只能手洗。差点就扔进去了"
    - bot: "抱歉，是我说错了。请用冷水手洗，不要拧，放在阴凉处晾干。"
  reflection:
    summary: "顾客问真丝半裙的洗法，客服误称可机洗，顾客对照水洗标后客服更正。"
    relies_on: {summary: [0]}
    facts:
      - kind: correction
        text: "曾误告真丝半裙可以机洗；下次按水洗标说明冷水手洗"
        quote: "真丝半裙直接机洗就行"
        confidence: 0.9
        decision: approve
        decided_days_ago: 73
    conclusion: "真丝半裙须冷水手洗、阴干。"
    conclusion_quote: "请用冷水手洗，不要拧"
    tags: [洗护, 面料, 售后咨询]
    confidence: 0.9
  audit:
    - issue_type: fact_error
      issue_description: "告诉顾客真丝衣物可以机洗。"
      correct_approach: "真丝须冷水手洗、阴干，不可机洗或烘干，套洗衣袋也不行。"
      applicable_scenario: "顾客询问真丝商品怎么洗"
      example_queries:
        - "真丝的怎么清洗？"
        - "桑蚕丝能放洗衣机吗"
        - "丝绸衣服可以甩干吗"
        - "真丝睡衣要手洗吗"
        - "套洗衣袋机洗行不行"
      quote: "真丝半裙直接机洗就行"
      confidence: 0.94
      decision: approve
      decided_days_ago: 44

- id: ys-0009
  user: app_doudou
  days_ago: 73
  time: "17:05"
  messages:
    - user: "在吗"
    - bot: "在的，请问有什么可以帮您？"
    - user: "没事 点错了"
    - bot: "好的，有需要随时找我。"

- id: ys-0010
  user: app_yezi
  days_ago: 72
  time: "23:31"
  messages:
    - user: "连衣裙到了，想等室友回来帮我看看再决定，最晚啥时候退"
    - bot: "半个月内都能退，吊牌别剪就行。"
    - user: "好滴，大三穷学生，一件超过150就得纠结半天"
    - bot: "理解，慢慢考虑。"
  reflection:
    summary: "学生顾客询问连衣裙的退货期限，客服答复为半个月。"
    relies_on: {summary: [0]}
    facts:
      - kind: identity
        text: "大三学生"
        quote: "大三穷学生"
        confidence: 0.88
      - kind: requirement
        text: "单件预算约150元"
        quote: "一件超过150就得纠结半天"
        confidence: 0.66
        decision: approve
        decided_days_ago: 70
      - kind: preference
        text: "买衣服依赖别人的意见"
        quote: "想等室友回来帮我看看再决定"
        confidence: 0.42
        stated: false
        decision: reject
        decided_days_ago: 69
    conclusion: null
    tags: [退货退款, 预算, 商品推荐]
    confidence: 0.78
  audit:
    - issue_type: policy_error
      issue_description: "告诉顾客半个月内都能退货，混淆了退货和换码的期限。"
      correct_approach: "无理由退货是签收后7天内，15天只适用于换码。先确认签收了几天再答复。"
      applicable_scenario: "顾客询问多久之内可以退货"
      quote: "半个月内都能退"
      confidence: 0.86
      same_as: "把无理由退货期限说成15天，实际是签收后7天。"

- id: ys-0011
  user: wx_hanlu
  days_ago: 70
  time: "19:24"
  messages:
    - user: "怀孕五个月了，有没有腰不勒的裤子"
    - bot: "有一款可调节托腹阔腿裤，莫代尔面料，129元，按孕前尺码选就行。"
    - user: "孕前S，来一条黑的"
    - bot: "黑色S码已加入购物车。"
  reflection:
    summary: "孕期顾客选购不勒腰的裤子，选了黑色托腹阔腿裤S码。"
    relies_on: {summary: [0, 1], conclusion: [1]}
    facts:
      - kind: identity
        text: "正在孕期"
        quote: "怀孕五个月了"
        confidence: 0.94
        lasts_days: 120
      - kind: preference
        text: "孕前穿S码"
        quote: "孕前S"
        confidence: 0.88
    conclusion: "黑色托腹阔腿裤S码已加入购物车。"
    conclusion_quote: "黑色S码已加入购物车"
    tags: [商品推荐, 尺码, 面料]
    confidence: 0.9

- id: ys-0012
  user: tb_aygul
  days_ago: 69
  time: "13:50"
  messages:
    - user: "我住乌鲁木齐，桌布128一条包邮吗"
    - bot: "全店满99元包邮，您这单不用运费。"
      feedback: bad
      comment: "付款多了18"
    - user: "付款的时候多出来18块"
    - bot: "抱歉漏说了：新疆地区满199元包邮，不满收18元。"
  reflection:
    summary: "乌鲁木齐顾客被告知包邮，付款时却有18元运费。"
    relies_on: {summary: [0, 1]}
    facts:
      - kind: identity
        text: "住在乌鲁木齐"
        quote: "我住乌鲁木齐"
        confidence: 0.95
      - kind: correction
        text: "曾漏说新疆的包邮门槛；下次按满199元答复"
        quote: "全店满99元包邮，您这单不用运费"
        confidence: 0.87
        decision: approve
        decided_days_ago: 67
    conclusion: "寄新疆不满199元，需付18元运费。"
    conclusion_quote: "新疆地区满199元包邮，不满收18元"
    tags: [物流, 家纺, 地址与订单]
    confidence: 0.9
  audit:
    - issue_type: missing_info
      issue_description: "只说满99元包邮，漏了新疆、西藏要满199元。"
      correct_approach: "先看收货地区：新疆、西藏满199元包邮，不满收18元；其他地区满99元包邮。"
      applicable_scenario: "顾客询问运费或是否包邮"
      example_queries:
        - "包邮吗？"
        - "运费怎么算"
        - "买多少免邮费"
        - "寄到偏远地区要加钱吗"
        - "发新疆西藏邮费多少"
      quote: "全店满99元包邮，您这单不用运费"
      confidence: 0.91
      decision: approve
      decided_days_ago: 33

- id: ys-0013
  user: wx_tangtang_ma
  days_ago: 68
  time: "13:22"
  messages:
    - user: "袜子39 口水巾49 够包邮了不"
    - bot: "两件合计88元，已经满99元包邮啦。"
      feedback: bad
      comment: "88比99大？"
    - user: "88怎么就满99了哈哈哈"
    - bot: "是我算错了，还差11元。加一条12元的小方巾就包邮，不加则收8元运费。"
    - user: "加吧，我宁可凑单也不想出运费"
    - bot: "已加好，合计100元，包邮。"
  reflection:
    summary: "顾客凑单包邮，客服把88元误判为达到门槛，之后加方巾凑到100元。"
    relies_on: {summary: [1]}
    facts:
      - kind: preference
        text: "宁可凑单也不愿付运费"
        quote: "我宁可凑单也不想出运费"
        confidence: 0.84
        decision: approve
        decided_days_ago: 65
      - kind: correction
        text: "曾把88元算成已满99元；下次先核对合计再说是否包邮"
        quote: "两件合计88元，已经满99元包邮啦"
        confidence: 0.8
    conclusion: "加购小方巾后合计100元，包邮。"
    conclusion_quote: "合计100元，包邮"
    tags: [物流, 童装, 预算]
    confidence: 0.9
  audit:
    - issue_type: logic_error
      issue_description: "订单合计不足99元，却得出已经包邮的结论。"
      correct_approach: "先把各件金额相加再和门槛比较，不够时说明还差多少。"
      applicable_scenario: "顾客凑单并询问是否达到包邮门槛"
      example_queries:
        - "这几件加起来够包邮了吗"
        - "还差多少免运费？"
        - "再凑一件能免邮吗"
        - "一起买还要邮费吗"
        - "帮我算算到没到包邮线"
      quote: "两件合计88元，已经满99元包邮啦"
      confidence: 0.96
      decision: approve
      decided_days_ago: 64

- id: ys-0014
  user: app_chenmo
  days_ago: 67
  time: "08:52"
  messages:
    - user: "上次你说15天能退，今天第10天，系统不让我申请"
    - bot: "非常抱歉，之前的答复有误：无理由退货是7天，15天是换码期限。我把聊天记录转给售后，为您申请特殊处理。"
    - user: "以后别发一堆客套话，直接说结论"
    - bot: "明白。售后今天21点前答复您。"
  reflection:
    summary: "顾客因先前的错误答复错过退货期，客服转售后申请特殊处理。"
    relies_on: {summary: [0]}
    facts:
      - kind: correction
        text: "曾把退货期说成15天，导致其错过退货；下次明确告知是7天"
        quote: "之前的答复有误：无理由退货是7天"
        confidence: 0.93
        decision: approve
        decided_days_ago: 66
      - kind: preference
        text: "希望直接说结论，不要客套话"
        quote: "别发一堆客套话，直接说结论"
        confidence: 0.94
    conclusion: "已转售后申请特殊退货，当天21点前答复。"
    conclusion_quote: "售后今天21点前答复您"
    actions:
      - todo: "审核超期退货申请并答复顾客"
        owner: "售后"
        urgency: high
    tags: [退货退款, 投诉, 人工客服]
    confidence: 0.92
  audit: []

- id: ys-0015
  user: tb_dapeng
  days_ago: 66
  time: "12:09"
  messages:
    - user: "两件夹克398，有张20券，最后多少钱"
    - bot: "398元减满减40，再减优惠券20，到手338元。"
    - user: "行。我一米八八，袖子短的别给我推"
    - bot: "这款有加长版，袖长多3厘米，同价。"
  reflection:
    summary: "高个子顾客询问两件夹克的到手价，客服推荐了加长版。"
    relies_on: {summary: [0, 1]}
    facts:
      - kind: identity
        text: "身高188厘米"
        quote: "我一米八八"
        confidence: 0.94
      - kind: requirement
        text: "上衣需要加长袖"
        quote: "袖子短的别给我推"
        confidence: 0.83
      - kind: preference
        text: "喜欢打篮球"
        quote: "我一米八八"
        confidence: 0.3
        stated: false
        decision: reject
        decided_days_ago: 64
    conclusion: null
    tags: [优惠, 尺码, 商品推荐]
    confidence: 0.82
  audit:
    - issue_type: policy_error
      issue_description: "算到手价时同时扣了优惠券和满减。"
      correct_approach: "任何优惠券都不能与满减叠加，每单限一张。分别算出两种价格，推荐更划算的一种。"
      applicable_scenario: "顾客询问优惠券、满减或到手价"
      quote: "再减优惠券20，到手338元"
      confidence: 0.84
      same_as: "告诉顾客优惠券可以和满减叠加，实际只能二选一。"

- id: ys-0016
  user: wx_linyi
  days_ago: 64
  time: "19:55"
  messages:
    - user: "那个，上次那件，感觉跟想的不太一样"
    - bot: "是颜色、版型还是手感不太满意呢？"
    - user: "说不上来，我再想想吧"
    - bot: "好的，想好了随时找我，签收7天内可以退。"
  reflection:
    summary: "顾客觉得商品与预期不符，但没说明原因。"
    facts:
      - kind: preference
        text: "对版型要求高"
        quote: "感觉跟想的不太一样"
        confidence: 0.36
        stated: false
    conclusion: "双方就相关问题进行了沟通。"
    conclusion_quote: "说不上来，我再想想吧"
    tags: [退货退款, 面料, 尺码]
    confidence: 0.55

- id: ys-0017
  user: wx_wang_ayi
  days_ago: 63
  time: "07:48"
  messages:
    - user: "同志你好我六十八岁不太会用手机 买的外套颜色不喜欢 收到九天了还能退吗"
    - bot: "阿姨您好，15天内都可以退，进入订单详情点申请售后即可。"
      feedback: bad
      comment: "点了说过期了"
    - user: "点了说过期 你一步一步讲 太快我记不住"
    - bot: "对不起，退货期其实是7天。我请人工客服9点后联系您，一步一步帮您看。"
  reflection:
    summary: "年长顾客签收九天后想退外套，客服误称可退，随后转人工。"
    relies_on: {summary: [0]}
    facts:
      - kind: identity
        text: "68岁，不太会用手机"
        quote: "我六十八岁不太会用手机"
        confidence: 0.94
      - kind: requirement
        text: "操作说明要一步一步讲"
        quote: "你一步一步讲 太快我记不住"
        confidence: 0.92
        decision: approve
        decided_days_ago: 60
    conclusion: null
    actions:
      - todo: "联系顾客协商外套的处理办法"
        owner: "售后"
        urgency: normal
    unresolved: "外套已过退货期，处理办法未定。"
    tags: [退货退款, 人工客服, 投诉]
    confidence: 0.88
  audit:
    - issue_type: policy_error
      issue_description: "称签收15天内可无理由退货，比规定多了8天。"
      correct_approach: "无理由退货是签收后7天内，15天只适用于换码。先确认签收了几天再答复。"
      applicable_scenario: "顾客询问多久之内可以退货"
      quote: "15天内都可以退"
      confidence: 0.92
      same_as: "把无理由退货期限说成15天，实际是签收后7天。"

- id: ys-0018
  user: tb_linjie_bnb
  days_ago: 62
  time: "15:27"
  messages:
    - user: "想订亚麻窗帘，按尺寸做的。挂上效果不好能退吧"
    - bot: "能退的，定制窗帘同样享受7天无理由退货。"
      feedback: bad
      comment: "页面写着定制不退，到底听谁的"
    - user: "详情页最底下写着定制不退啊，八间房好几千块呢，你别坑我"
    - bot: "对不起，以详情页为准：定制窗帘不支持无理由退货。建议先做一间看效果。"
    - user: "那先做一间"
    - bot: "好的，定制商品10天内发货。"
  reflection:
    summary: "顾客询问定制窗帘能否退货，客服先答错后更正，顾客决定先做一间。"
    relies_on: {summary: [0]}
    facts:
      - kind: correction
        text: "曾误称定制窗帘可无理由退货；下次在下单前说明定制不退"
        quote: "定制窗帘同样享受7天无理由退货"
        confidence: 0.92
      - kind: preference
        text: "大额采购前习惯先试一件"
        quote: "那先做一间"
        confidence: 0.55
        stated: false
        decision: approve
        decided_days_ago: 58
    conclusion: "先定制一间房的亚麻窗帘，10天内发货。"
    conclusion_quote: "定制商品10天内发货"
    tags: [定制, 退货退款, 家纺]
    confidence: 0.9
  audit:
    - issue_type: policy_error
      issue_description: "答应定制窗帘可以无理由退货。"
      correct_approach: "下单前说明定制商品不支持无理由退货，只有质量问题可在30天内退换。"
      applicable_scenario: "顾客询问定制窗帘或绣字商品能否退货"
      example_queries:
        - "定做的东西能退吗"
        - "窗帘做好了不喜欢可以退吗"
        - "绣了名字还能退换吗"
        - "定制款支持七天无理由吗"
        - "尺寸量错了能不能退"
      quote: "定制窗帘同样享受7天无理由退货"
      confidence: 0.93
      decision: approve
      decided_days_ago: 57

- id: ys-0019
  user: tb_gaoyuan
  days_ago: 60
  time: "20:33"
  messages:
    - user: "登不上了，账号gaoyuan，密码是 Fake-Pass-0000，你帮我登一下看看积分"
    - bot: "请不要把密码发给任何人，客服也不会索要。建议马上在登录页点“忘记密码”重设。"
    - user: "哦哦好，改完了。积分怎么用"
    - bot: "100积分抵1元，结算时勾选即可，有效期12个月。"
  reflection:
    summary: "顾客登录失败并在对话中发了密码，客服提醒重设，随后说明积分用法。"
    facts:
      - kind: preference
        text: "记性不好，常忘记密码"
        quote: "登不上了"
        confidence: 0.38
        stated: false
        decision: reject
        decided_days_ago: 57
    conclusion: "顾客已重设密码，100积分可抵1元。"
    conclusion_quote: "100积分抵1元"
    tags: [账号, 售后咨询, 优惠]
    confidence: 0.9
  audit: []

- id: ys-0020
  user: wx_suqing
  days_ago: 58
  time: "21:17"
  messages:
    - user: "真丝睡裙怎么洗呀，我懒，不想手洗"
    - bot: "用洗衣机轻柔档洗真丝没问题，很省事。"
    - user: "太好了，那我要香槟色"
    - bot: "香槟色有现货，48小时内发出。"
  reflection:
    summary: "顾客不想手洗，客服称真丝睡裙可机洗，顾客选了香槟色。"
    relies_on: {summary: [0]}
    facts:
      - kind: preference
        text: "不愿手洗衣物"
        quote: "我懒，不想手洗"
        confidence: 0.82
      - kind: preference
        text: "只买香槟色"
        quote: "那我要香槟色"
        confidence: 0.48
        stated: false
        decision: reject
        decided_days_ago: 56
    conclusion: null
    tags: [洗护, 面料, 商品推荐]
    confidence: 0.8
  audit:
    - issue_type: fact_error
      issue_description: "建议用洗衣机轻柔档洗真丝。"
      correct_approach: "真丝须冷水手洗、阴干，不可机洗或烘干，套洗衣袋也不行。"
      applicable_scenario: "顾客询问真丝商品怎么洗"
      quote: "用洗衣机轻柔档洗真丝没问题"
      confidence: 0.9
      same_as: "告诉顾客真丝衣物可以机洗。"

- id: ys-0021
  user: tb_xuwei_hr
  days_ago: 57
  time: "10:30"
  messages:
    - user: "公司团建要40件polo衫，我是行政，总预算4000"
    - bot: "珠地棉polo衫89元一件，40件共3560元，在预算内。需要绣字的话10天内发货。"
    - user: "先不绣，我统计完尺码再来"
    - bot: "好的，S到3XL都有货。"
  reflection:
    summary: "公司行政咨询40件团建polo衫，报价3560元，尺码待统计。"
    relies_on: {summary: [0]}
    facts:
      - kind: identity
        text: "在公司做行政"
        quote: "我是行政"
        confidence: 0.91
      - kind: requirement
        text: "团建服装总预算4000元"
        quote: "总预算4000"
        confidence: 0.9
        decision: approve
        decided_days_ago: 56
    conclusion: "40件珠地棉polo衫报价3560元。"
    conclusion_quote: "40件共3560元"
    key_facts: ["40件，每件89元", "暂不绣字"]
    tags: [批量采购, 预算, 尺码]
    confidence: 0.92
