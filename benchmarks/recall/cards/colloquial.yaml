# Model-written cards.
# Written from the business and topic names alone, with invented policies.
shop:
  opened_goods_return:
    issue_description: "错误告知已拆封商品均可无理由退货"
    correct_approach: "说明已激活的电子产品和已拆封的个护商品仅在有质量问题时可退"
    applicable_scenario: "咨询已拆封商品的退货条件"
    example_queries: ["Can I return something I've opened?", "I unboxed it and changed my mind", "Do returns have to be sealed?", "I used it once, can I send it back?", "Is an activated device returnable?", "拆封了还能退吗？", "用过一次可以退货吗？", "包装撕了影响退货吗？", "已经激活了但不想要了", "开过箱还支持七天无理由吗？"]
  shipping_fee_remote:
    issue_description: "Stated that free shipping applies to all destinations"
    correct_approach: "Explain that remote areas incur a surcharge shown at checkout"
    applicable_scenario: "Enquiries about shipping fees for remote areas"
    example_queries: ["Is shipping free to remote areas?", "Does delivery to an island cost extra?", "Why is there a surcharge for my address?", "How much is rural delivery?", "Which regions are excluded from free shipping?", "偏远地区包邮吗？", "发新疆要加运费吗？", "为什么我的地址要多收邮费？", "送到乡下运费多少？", "哪些地方不包邮？"]
  coupon_stacking:
    issue_description: "错误告知多张优惠券可以叠加"
    correct_approach: "说明每笔订单限用一张优惠券，且不与秒杀价同享"
    applicable_scenario: "咨询优惠券叠加规则"
    example_queries: ["Can I use two coupons together?", "Do promo codes stack?", "Can I apply a voucher to a sale item?", "Why did my second code replace the first?", "How many discounts can I use per order?", "优惠券能叠加吗？", "两张券可以一起用吗？", "秒杀商品还能用券吗？", "为什么只能选一张券？", "一单最多用几个优惠？"]
  invoice:
    issue_description: "Stated that invoices can only be requested at checkout"
    correct_approach: "Explain that electronic invoices can be requested from the order page within 90 days"
    applicable_scenario: "Requests to issue or amend an invoice"
    example_queries: ["How do I get an invoice?", "Can you put my company name on the invoice?", "I forgot to request an invoice", "Where can I download a VAT receipt?", "Can I correct the invoice details?", "怎么开发票？", "能开公司抬头吗？", "下单时忘了开票能补吗？", "电子发票在哪下载？", "发票税号填错了怎么办？"]
  warranty_period:
    issue_description: "错误告知所有商品均保修三年"
    correct_approach: "说明电子产品保修一年、大家电三年，自签收日起算"
    applicable_scenario: "咨询商品保修期限"
    example_queries: ["How long is the warranty?", "Is my device still covered?", "When does the warranty start?", "It broke after a year, is the repair free?", "Do appliances have a longer guarantee?", "保修多久？", "我的机器还在保吗？", "保修期从哪天算？", "用了一年坏了能免费修吗？", "家电质保几年？"]
  change_address:
    issue_description: "Promised an address change after dispatch"
    correct_approach: "Explain that addresses can be edited before dispatch, and afterwards only the carrier can redirect"
    applicable_scenario: "Requests to change an order's delivery address"
    example_queries: ["Can I change my delivery address?", "I entered the wrong address", "Can you send my order somewhere else?", "It has shipped, can I redirect it?", "I'm moving before my parcel arrives", "能改收货地址吗？", "地址填错了怎么办？", "发货了还能换地址吗？", "可以改寄到公司吗？", "我搬家了，订单还是旧地址"]
  refund_time:
    issue_description: "错误承诺退款即时到账"
    correct_approach: "说明退货验收后三至七个工作日原路退款"
    applicable_scenario: "咨询退款到账时间"
    example_queries: ["How long does a refund take?", "When will I get my money back?", "My refund hasn't arrived", "You received my return, where's the money?", "How soon will my card be credited?", "退款多久到账？", "钱什么时候退回来？", "退款怎么还没收到？", "退货签收了还要等几天？", "退到信用卡要多久？"]
  price_protection:
    issue_description: "Stated that price differences are never refunded"
    correct_approach: "Explain that price drops within 15 days qualify, excluding flash sales"
    applicable_scenario: "Enquiries about a price drop after purchase"
    example_queries: ["The price dropped after I bought it", "Can you refund the difference?", "Do you offer price protection?", "How long do I have to claim a price adjustment?", "My order is on sale now, can I get the lower price?", "刚买就降价了怎么办？", "能退差价吗？", "怎么申请价保？", "保价期是几天？", "活动价比我买的便宜，能补吗？"]
  preorder_dispatch:
    issue_description: "将现货发货时效套用于预售商品"
    correct_approach: "说明预售商品在付清尾款后按商品页标注日期发货"
    applicable_scenario: "咨询预售商品发货时间"
    example_queries: ["When will my preorder ship?", "Will it arrive on release day?", "Why hasn't my preorder been dispatched?", "I paid the balance, when do you send it?", "Can you ship my preorder earlier?", "预售什么时候发货？", "付完尾款多久能发？", "预订的商品怎么还没寄？", "首发当天能收到吗？", "预售能提前发吗？"]
  loyalty_points:
    issue_description: "Stated that loyalty points never expire"
    correct_approach: "Explain that points expire after 12 months and can offset purchases but not be redeemed for cash"
    applicable_scenario: "Enquiries about loyalty point validity and redemption"
    example_queries: ["Do my points expire?", "How do I spend my reward points?", "Why did my points disappear?", "Can I cash out my points?", "How much are my points worth?", "积分会过期吗？", "积分怎么用？", "我的积分怎么少了？", "积分可以换现金吗？", "多少积分抵一块钱？"]
hotel:
  late_checkout:
    issue_description: "错误承诺可免费延迟退房至傍晚"
    correct_approach: "说明十二点退房，延迟视房态而定，十四点后加收半日房费"
    applicable_scenario: "咨询延迟退房及费用"
    example_queries: ["Can I check out late?", "How much is late checkout?", "Can I keep the room until the afternoon?", "My flight is in the evening, can I stay longer?", "What if I leave after noon?", "可以延迟退房吗？", "晚点退房要加钱吗？", "能住到下午吗？", "最晚几点退房？", "晚上的飞机，房间能多留几小时吗？"]
  pets:
    issue_description: "Stated that all pets stay free in any room"
    correct_approach: "Explain that pets under 10 kg require a designated room and a cleaning fee, with service animals exempt"
    applicable_scenario: "Enquiries about staying with pets"
    example_queries: ["Can I bring my dog?", "Is the hotel pet friendly?", "Is there a pet fee?", "Can my cat stay in the room?", "Do you have a size limit for animals?", "可以带宠物入住吗？", "带狗要另外收费吗？", "猫能进房间吗？", "有宠物友好房吗？", "大型犬让住吗？"]
  free_cancellation:
    issue_description: "错误告知所有预订均可随时免费取消"
    correct_approach: "说明灵活房价可在入住前四十八小时免费取消，特价预付房不可退"
    applicable_scenario: "咨询取消预订的期限和费用"
    example_queries: ["Can I cancel for free?", "What's the cancellation deadline?", "My plans changed, can I get a refund?", "Will I be charged if I cancel today?", "Is my booking refundable?", "能免费取消吗？", "最晚什么时候可以取消？", "行程变了，房费能退吗？", "当天取消扣多少钱？", "特价房可以退订吗？"]
  breakfast:
    issue_description: "Stated that breakfast is included in every rate"
    correct_approach: "Check the booked rate and explain that breakfast is served from 6:30 to 10:00 and otherwise costs extra"
    applicable_scenario: "Enquiries about breakfast inclusion, price and hours"
    example_queries: ["Is breakfast included?", "What time is breakfast?", "How much is the morning buffet?", "Can I add breakfast to my booking?", "Does my rate cover breakfast for two?", "房费含早餐吗？", "早餐几点开始？", "早饭多少钱一位？", "能另外加早餐吗？", "我订的房是双早吗？"]
  parking:
    issue_description: "错误告知停车免费且保证有车位"
    correct_approach: "说明停车按日收费，车位先到先得"
    applicable_scenario: "咨询酒店停车及费用"
    example_queries: ["Do you have parking?", "Is parking free for guests?", "Can I reserve a parking space?", "Where can I leave my car?", "How much is overnight parking?", "酒店有停车场吗？", "住客停车免费吗？", "能预留车位吗？", "开车过去停哪里？", "停一晚多少钱？"]
  extra_bed_children:
    issue_description: "Stated that extra beds are free for all children"
    correct_approach: "Explain that children under six share existing beds free, while extra beds cost extra and depend on room type"
    applicable_scenario: "Enquiries about children's stays and extra beds"
    example_queries: ["Can you add a bed for my child?", "Do kids stay free?", "How much is an extra bed?", "Do you provide cots?", "Can two adults and a child share a room?", "可以给孩子加床吗？", "小孩入住收费吗？", "加一张床多少钱？", "有婴儿床吗？", "两大一小能住一间吗？"]
  deposit:
    issue_description: "错误告知入住无需押金"
    correct_approach: "说明入住需押金或预授权，退房后七个工作日内退还或解冻"
    applicable_scenario: "咨询押金的收取和退还"
    example_queries: ["Do I need to pay a deposit?", "When do I get my deposit back?", "Why is there a hold on my card?", "How much do you hold at check-in?", "Can I pay the deposit in cash?", "入住要交押金吗？", "押金什么时候退？", "信用卡预授权怎么还没解冻？", "押金要多少？", "可以用现金付押金吗？"]
  airport_shuttle:
    issue_description: "Stated that the airport shuttle runs all day without booking"
    correct_approach: "Explain that the shuttle runs from 6:00 to 22:00 and requires booking 24 hours ahead"
    applicable_scenario: "Enquiries about airport transfers"
    example_queries: ["Do you have an airport shuttle?", "Can you pick me up from the airport?", "What time does the shuttle leave?", "Do I need to book a transfer?", "I land at midnight, is there a hotel bus?", "有机场班车吗？", "酒店能接机吗？", "送机的车几点发？", "接送机要预约吗？", "半夜落地还有车接吗？"]
  smoking:
    issue_description: "错误告知可在客房阳台吸烟"
    correct_approach: "说明客房及阳台全面禁烟，仅限室外吸烟区，违规收取清洁费"
    applicable_scenario: "咨询吸烟规定"
    example_queries: ["Can I smoke in my room?", "Do you have smoking rooms?", "Is smoking allowed on the balcony?", "Where is the smoking area?", "Is there a fine for vaping indoors?", "房间里能抽烟吗？", "有吸烟房吗？", "阳台可以抽烟吗？", "吸烟区在哪？", "在屋里抽电子烟会罚款吗？"]
  lost_property:
    issue_description: "Promised indefinite storage and free return of lost items"
    correct_approach: "Explain that found items are kept for 90 days and shipped at the guest's expense"
    applicable_scenario: "Reports of belongings left at the hotel"
    example_queries: ["I left something in my room", "Do you have a lost and found?", "Can you mail my charger back?", "Did housekeeping find a jacket?", "How long do you keep forgotten items?", "东西落在房间了怎么办？", "酒店有失物招领吗？", "能把我的充电器寄回来吗？", "保洁有没有捡到外套？", "遗留物品保管多久？"]
telecom:
  roaming:
    issue_description: "错误告知境外使用包含在国内套餐内"
    correct_approach: "说明国际漫游需提前开通并单独计费，建议购买漫游包"
    applicable_scenario: "咨询国际漫游的开通和资费"
    example_queries: ["Can I use my phone abroad?", "How much does roaming cost?", "Does my data work overseas?", "How do I activate roaming?", "Do you have a travel data pass?", "出国手机还能用吗？", "国际漫游怎么收费？", "套餐流量在国外能用吗？", "怎么开通漫游？", "有境外流量包吗？"]
  early_termination:
    issue_description: "Stated that contracts can be ended early without charge"
    correct_approach: "Explain that a termination fee applies based on the remaining months"
    applicable_scenario: "Enquiries about ending a contract early"
    example_queries: ["Can I cancel my contract early?", "How much is the termination fee?", "I want to leave with six months left", "Is there a penalty for cancelling?", "How do I get out of my contract?", "合约没到期能解约吗？", "违约金要多少？", "还剩半年不想用了", "提前销户会扣钱吗？", "合约套餐怎么提前取消？"]
  number_porting:
    issue_description: "错误建议先销户再携号转网"
    correct_approach: "说明应保持号码有效，结清欠费并获取授权码后办理"
    applicable_scenario: "咨询携号转网"
    example_queries: ["Can I keep my number if I switch?", "How do I port my number?", "Where do I get a porting code?", "How long does a number transfer take?", "Should I cancel before moving my number?", "怎么办携号转网？", "换运营商能保留号码吗？", "转网授权码怎么拿？", "转网要多久？", "带号转过来有什么条件？"]
  data_throttling:
    issue_description: "Stated that unlimited plans never reduce speed"
    correct_approach: "Explain that speed is reduced after the high-speed allowance until the next cycle or an add-on purchase"
    applicable_scenario: "Enquiries about reduced mobile data speed"
    example_queries: ["Why is my data so slow?", "Do you throttle unlimited plans?", "What happens when I use up my high-speed data?", "How do I restore full speed?", "When does the speed cap reset?", "网速怎么突然变慢了？", "不限量套餐会限速吗？", "流量用到多少会降速？", "怎么解除限速？", "下个月网速会恢复吗？"]
  lost_sim:
    issue_description: "未提示挂失就建议办理新号码"
    correct_approach: "建议立即挂失，再凭有效证件补办原号码的卡"
    applicable_scenario: "手机卡丢失后的挂失和补办"
    example_queries: ["I lost my SIM card", "My phone was stolen, can you block the line?", "How do I get a replacement SIM?", "Can I keep my number after losing my SIM?", "What does a new SIM cost?", "手机卡丢了怎么办？", "手机被偷了，怎么挂失？", "去哪里补卡？", "补卡还是原来的号吗？", "补一张卡多少钱？"]
  broadband_move:
    issue_description: "Promised broadband relocation without checking coverage"
    correct_approach: "Check coverage at the new address and explain the seven-day notice and installation fee"
    applicable_scenario: "Requests to relocate broadband service"
    example_queries: ["Can I take my broadband when I move?", "How do I transfer internet to a new address?", "Is there a relocation fee?", "Do you cover my new home?", "How early should I book a broadband move?", "搬家了宽带怎么办？", "怎么申请宽带移机？", "移机收费吗？", "新家能接着用原来的宽带吗？", "迁宽带要提前几天约？"]
  late_payment:
    issue_description: "错误告知逾期缴费没有影响"
    correct_approach: "说明七天宽限期后产生滞纳金并可能停机，缴清后恢复"
    applicable_scenario: "咨询逾期缴费的后果"
    example_queries: ["What if I pay my bill late?", "Is there a late fee?", "Will you cut off my service if I miss a payment?", "Can I have a few more days to pay?", "I paid the overdue bill, when will service resume?", "话费晚交几天会怎样？", "欠费有滞纳金吗？", "欠费多久会停机？", "账单可以缓几天吗？", "补缴后多久能复机？"]
  family_plan:
    issue_description: "Stated that family plans allow unlimited free lines"
    correct_approach: "Explain that up to four additional lines share the allowance, each for a monthly fee"
    applicable_scenario: "Enquiries about family plans and shared lines"
    example_queries: ["How does the family plan work?", "Can I add my partner to my plan?", "How many lines can I have?", "Can my kids share my data?", "How much is an additional line?", "家庭套餐怎么办？", "能把家人加进我的套餐吗？", "最多可以办几张副卡？", "流量能全家共享吗？", "副卡每月多少钱？"]
  router_return:
    issue_description: "错误告知销户后可保留租用的路由器"
    correct_approach: "说明须在三十天内归还设备及电源，否则收取设备费"
    applicable_scenario: "咨询宽带注销后的设备归还"
    example_queries: ["Do I have to return the router?", "Where do I send the modem?", "Can I keep the equipment after cancelling?", "What if I lost the router?", "How long do I have to send it back?", "宽带退了路由器要还吗？", "光猫还到哪里？", "设备不还会扣钱吗？", "路由器丢了要赔多少？", "设备可以寄回去吗？"]
  plan_downgrade:
    issue_description: "Stated that downgrades take effect immediately with a refund"
    correct_approach: "Explain that downgrades start next billing cycle and are subject to the contract minimum"
    applicable_scenario: "Requests to switch to a cheaper plan"
    example_queries: ["Can I switch to a cheaper plan?", "How do I downgrade?", "I don't need this much data", "When will the lower price start?", "Can I reduce my plan while under contract?", "能换个便宜的套餐吗？", "怎么降套餐？", "流量用不完，想改低一档", "改低套餐什么时候生效？", "合约期内能降档吗？"]
gym:
  freeze_membership:
    issue_description: "错误告知会籍可无限期免费冻结"
    correct_approach: "说明每年最多冻结六十天，须提前申请，伤病凭证明免手续费"
    applicable_scenario: "咨询暂停会籍"
    example_queries: ["Can I freeze my membership?", "I'm away for a month, can I pause?", "I'm injured and can't train for a while", "Is there a fee to put my membership on hold?", "How long can I suspend it for?", "会员卡能暂停吗？", "出差一个月可以停卡吗？", "受伤练不了能请假吗？", "冻结要收费吗？", "最长能停多久？"]
  guest_pass:
    issue_description: "Stated that members can bring unlimited free guests"
    correct_approach: "Explain that members receive one guest pass monthly and further visits require a day pass"
    applicable_scenario: "Enquiries about bringing guests"
    example_queries: ["Can I bring a friend?", "How many guest passes do I get?", "How much does a guest pay?", "Can my partner train with me for a day?", "Does my visitor need to register?", "能带朋友来练吗？", "每月有几张访客券？", "带人要加钱吗？", "家人没卡能跟我进去吗？", "朋友想一起体验一次怎么办？"]
  class_no_show:
    issue_description: "错误告知预约课程后缺席没有影响"
    correct_approach: "说明须提前两小时取消，一个月内爽约三次将暂停预约七天"
    applicable_scenario: "咨询团课爽约的处理"
    example_queries: ["What if I miss a class I booked?", "Is there a no-show penalty?", "I forgot to cancel my class", "Why am I blocked from booking classes?", "How late can I cancel a class?", "约了课没去会怎样？", "爽约有惩罚吗？", "忘记取消团课了怎么办？", "为什么我被禁止约课了？", "开课前多久可以取消？"]
  personal_training_expiry:
    issue_description: "Stated that personal training sessions never expire"
    correct_approach: "Explain that packages expire six months after purchase, with extensions on medical grounds"
    applicable_scenario: "Enquiries about personal training package validity"
    example_queries: ["Do my PT sessions expire?", "How long do I have to use my training package?", "Can I extend my unused sessions?", "My sessions expired, can I still use them?", "What if I can't finish all my trainer sessions?", "私教课会过期吗？", "私教课有效期多久？", "没上完的课能延期吗？", "私教课过期了还能上吗？", "买的课时用不完怎么办？"]
  minimum_age:
    issue_description: "错误告知任何年龄均可独自入场"
    correct_approach: "说明须年满十四岁，未满十六岁须监护人陪同，未成年人办卡须监护人同意"
    applicable_scenario: "咨询入场和办卡的年龄限制"
    example_queries: ["How old do you have to be to join?", "Can my teenager use the gym?", "Are children allowed in?", "Do minors need parental consent?", "Can a 15-year-old train alone?", "多大可以办卡？", "未成年人能来健身吗？", "小孩可以进吗？", "初中生要家长陪吗？", "健身房有年龄限制吗？"]
  locker_overnight:
    issue_description: "Stated that belongings may stay in day lockers overnight"
    correct_approach: "Explain that day lockers are cleared at closing and overnight storage requires a rental"
    applicable_scenario: "Enquiries about overnight locker use"
    example_queries: ["Can I leave my things overnight?", "Are lockers emptied at night?", "Can I rent a permanent locker?", "I left my bag in a locker yesterday", "Can I keep my shoes at the gym?", "东西能在柜子里过夜吗？", "储物柜每天清吗？", "可以租长期柜吗？", "昨天包忘在柜子里了", "鞋能一直放在健身房吗？"]
  transfer_membership:
    issue_description: "错误告知会员卡可自行免费转让"
    correct_approach: "说明年卡可转让一次，须双方到店办理并支付手续费"
    applicable_scenario: "咨询会籍转让"
    example_queries: ["Can I transfer my membership to someone else?", "Can a friend take over my contract?", "Is there a transfer fee?", "Can I sell my remaining months?", "How do I put my membership in another name?", "健身卡能转给别人吗？", "转卡手续费多少？", "剩下的时间能给朋友用吗？", "会员卡怎么过户？", "转让需要两个人都到场吗？"]
  auto_renewal:
    issue_description: "Stated that monthly memberships end automatically"
    correct_approach: "Explain that they renew unless cancelled at least three days before billing"
    applicable_scenario: "Enquiries about automatic renewal and recurring charges"
    example_queries: ["Does my membership renew automatically?", "How do I turn off auto-renewal?", "Why was I charged again?", "I didn't mean to renew", "When must I cancel to avoid the next payment?", "会员会自动续费吗？", "怎么关闭自动续费？", "怎么又扣我钱了？", "连续包月怎么取消？", "下个月不想续了要提前说吗？"]
  other_branches:
    issue_description: "错误告知所有会员卡均可跨店使用"
    correct_approach: "说明仅通卡可跨店，单店卡须升级或按次付费"
    applicable_scenario: "咨询在其他门店使用会籍"
    example_queries: ["Can I use other branches?", "Is my membership valid at every location?", "Can I train in another city?", "Does it cost extra to visit a different club?", "How do I upgrade to all-club access?", "我的卡能去别的店吗？", "所有门店通用吗？", "在外地能用这张卡吗？", "跨店要加钱吗？", "单店卡怎么升级成通卡？"]
  holiday_hours:
    issue_description: "Quoted regular opening hours for a public holiday"
    correct_approach: "Check the branch's holiday schedule and explain reduced hours or closures"
    applicable_scenario: "Enquiries about opening hours on holidays"
    example_queries: ["Are you open on public holidays?", "What are your Christmas hours?", "Do you close early on New Year's Eve?", "Can I work out over the holiday weekend?", "When do you reopen after the holidays?", "节假日开门吗？", "春节营业吗？", "国庆期间几点关门？", "放假时营业时间有变化吗？", "年后什么时候恢复营业？"]
