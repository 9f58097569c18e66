# Model-written, model-labelled questions, written from the topics' names without seeing the cards.
shop:
  questions:
    opened_goods_return: ["tried the earbuds once and they hurt my ears, can i send them back", "I already cut the seal on the tablet. Am I stuck with it?", "unboxed the air fryer and its way too big for my counter, will u take it back", "键盘拆开敲了两下，手感不喜欢，还能退不", "塑封撕了还能七天无理由吗", "吸尘器用了一回我妈嫌沉，不想要了，盒子还在"]
    shipping_fee_remote: ["I'm up in Alaska, does it cost more to get it here?", "why did checkout add 25 bucks when I put in my island address", "we live way out in the mountains, still free delivery?", "新疆包邮不", "电饭煲寄到拉萨要加钱吗", "地址一换成内蒙老家怎么就多了二十块"]
    coupon_stacking: ["got a welcome code and a 10% off one, can i use both", "Every time I enter the second promo the first one disappears", "does my birthday voucher work on top of the sale discount?", "满300减40和新人券能一起用吗", "我有两张券，咋只能勾一张", "领了直播间的红包，店铺那个优惠还能减不"]
    invoice: ["need something with my company name on it so I can expense the monitor", "can you put our VAT number on the bill", "Accounting won't accept the order screenshot, they need a proper document", "能开专票吗", "打印机是给公司买的，要报销，税号发哪儿", "抬头写成个人了，财务不收咋办"]
    warranty_period: ["blender died after 14 months, am i still covered", "If the TV breaks next year do I pay for the repair?", "how long do you guys stand behind these laptops", "去年买的吹风机不转了，还能免费修吗", "这冰箱保几年啊", "耳机用了十个月左边没声了，你们还管不管"]
    change_address: ["oops it's going to my old apartment", "Can you send the lamp to my office instead? Ordered an hour ago", "typed 21 instead of 12 for the house number, help", "完了，下单选成前公司了", "我明天回老家，那个快递能改寄到我妈那儿吗", "门牌号填错了，应该是502"]
    refund_time: ["you got the speaker back monday, where's my money", "It says refunded but there's nothing on my card yet", "cancelled the order, will i have the cash back before rent is due friday?", "东西你们都签收三天了，钱呢", "退的钱几天能回到卡里", "显示退款成功，可我支付宝里没看到啊"]
    price_protection: ["bought the TV on tuesday and now its $80 cheaper. seriously?", "If it drops on Black Friday do I get the difference?", "paid 299 last week, today I see 249, anything you can do", "刚买就降了两百，气死我了", "现在下单，双十一更便宜的话给补吗", "前天1999买的，今天1799，这差的钱怎么说"]
    preorder_dispatch: ["reserved the new console a month ago, when does it go out", "The phone launches on the 20th. If I order now, will mine be sent that day?", "it says coming soon and i've already paid, how long am i waiting", "尾款都付了，啥时候发啊", "预售那款扫地机月底前能寄出吗", "新手机我首发当天就订了，怎么还在备货"]
    loyalty_points: ["i've got 3200 pts, what's that worth", "Do the rewards I earned last year run out?", "spent 500 on a vacuum and my member balance didnt go up", "账户里那五千多分能当钱花吗", "买个洗衣机能攒多少分", "我去年攒的分怎么没了"]
  off_topic: ["hi there", "thanks, that helps", "are you a real person?", "lol ok", "have a good weekend", "will it rain tomorrow", "who won the game last night", "write me a poem about cats", "what's 17 times 23", "any good pasta recipes?", "does this kettle come in black", "how do I pair the earbuds with my iphone", "forgot my account password", "which laptop is best for a student", "how wide is the 55 inch TV", "do you take PayPal", "is there a showroom I can visit", "stop sending me marketing emails", "can you gift wrap it", "is the air purifier loud at night", "在吗", "好的谢谢亲", "你是机器人吧", "哈哈哈行", "晚安", "明天北京多少度", "讲个笑话", "帮我写个请假条", "最近有啥好看的剧", "红烧肉怎么做", "这个台灯有白色的吗", "扫地机怎么连wifi", "登录收不到验证码", "两千以内的手机推荐一个", "这款冰箱几级能效", "能用花呗吗", "说明书有电子版吗", "这锅电磁炉能用不", "怎么改昵称", "评价里怎么传图片"]
  follow_ups:
    - {topic: opened_goods_return, previous: "没拆封的音箱可以退吗", query: "那拆了的呢"}
    - {topic: shipping_fee_remote, previous: "Is delivery to Chicago free?", query: "and Hawaii?"}
    - {topic: coupon_stacking, previous: "这张满减券买电饭煲能用吧", query: "再加上新人那张呢"}
    - {topic: invoice, previous: "Can I get an invoice for the printer?", query: "in my company's name?"}
    - {topic: warranty_period, previous: "这台电视保修多久", query: "遥控器呢"}
    - {topic: change_address, previous: "can I change where my order is delivered", query: "even if it's already left?"}
    - {topic: refund_time, previous: "退到微信的钱多久到账", query: "信用卡呢"}
    - {topic: price_protection, previous: "Do you pay the difference if the price drops after I buy?", query: "what about ten days later"}
    - {topic: preorder_dispatch, previous: "现货的什么时候发", query: "还没上市那款呢"}
    - {topic: loyalty_points, previous: "how do I earn points here", query: "do they run out?"}
  topic_changes:
    - {topic: invoice, previous: "寄到西藏要加运费吗", query: "能开发票吗"}
    - {topic: warranty_period, previous: "can I use two promo codes together", query: "How long is the warranty?"}
    - {topic: loyalty_points, previous: "退款几天能到账", query: "积分会过期吗"}
    - {topic: change_address, previous: "when does my preorder ship", query: "Can I change my address?"}
    - {topic: price_protection, previous: "拆了包装的耳机能退吗", query: "降价了能补差吗"}
    - {topic: refund_time, previous: "how much are my points worth", query: "When will my refund arrive?"}
hotel:
  questions:
    late_checkout: ["our train isn't till 6, any chance we can stay in the room until 3", "can i sleep in sunday and leave around 2", "Baby naps at noon. Will it cost extra if we clear out after that?", "晚上的飞机，房间能多待会儿吗", "明天想睡个懒觉，两点走行不", "会要开到一点多，来不及回去收拾行李，会多收钱吗"]
    pets: ["ok if our beagle comes along?", "I'm moving house and have my cat with me, she stays in her carrier", "cant find a sitter for the puppy, can he sleep in the room", "能带毛孩子吗", "我家金毛很乖不叫，可以一起住吗", "带只猫要另外加钱不"]
    free_cancellation: ["trip might fall through, how late can I back out without paying", "Kid's got a fever, we can't come tomorrow. Do I lose the money?", "if i book now and change my mind is there a charge", "周五去不了了，房费能全退吗", "行程还没定，先订上，到时候不要了扣钱不", "出差临时黄了，今晚那间不住了"]
    breakfast: ["what time's the buffet in the morning", "We leave at 6:30am, can we get something to eat first?", "are eggs and coffee included or do i pay when i come down", "早上几点有饭吃", "我订的这间含双早吗", "九点半起来还有吃的没"]
    parking: ["we're driving in, where do I leave the car", "how much is the garage overnight", "Is there room for an SUV or should I find a spot on the street?", "开车过去有地儿放吗", "地库一晚上多少钱", "自驾来的，车搁门口两天收费不"]
    extra_bed_children: ["two adults and a 7 year old, is one room ok", "can you put a crib in there", "My son's 13 and won't share with us. Got a rollaway?", "两大一小住一间行吗", "娃五岁跟我们睡，要加钱不", "三个人睡不下，能再支张床吗"]
    deposit: ["why's there an extra $200 pending on my card", "Room's prepaid. Do I have to put anything down at the desk?", "left on monday and the hold still hasnt dropped off", "入住还要押多少钱", "前台刷的那五百啥时候还我", "房费都付了，怎么还冻结了我一笔"]
    airport_shuttle: ["landing at 11pm, can someone pick us up", "do you run a van to terminal 2", "Got a 7am flight, can you get us there or do I need a cab?", "下了飞机有车来接吗", "明早赶航班，你们能送不", "去T3的班车几点一趟"]
    smoking: ["can i light up on the balcony", "Is vaping in the room a problem?", "where do I go for a cigarette around here", "屋里能来一根吗", "我爸烟瘾大，开着窗抽会罚钱吗", "电子烟也不行？"]
    lost_property: ["think my charger is still by the bed in 412", "My daughter's teddy didn't make it home with us, did housekeeping see it?", "left a jacket in the closet last week, can u mail it", "耳环好像落在洗手台上了", "昨天退的房，阿姨打扫时有没有看到一块表", "都上高铁了才想起来电脑还在房间，能寄给我吗"]
  off_topic: ["good evening", "thank you so much", "am I talking to a bot", "ok cool", "bye for now", "what's bitcoin at", "help me with my algebra homework", "tell me a joke", "who wrote Moby Dick", "my excel keeps crashing", "what's the wifi password", "is the pool heated", "can we get more towels", "the AC is rattling", "do you have a sea view room", "is there a gym", "can I book a massage", "do you have a meeting room for 20", "is there a hairdryer in the bathroom", "can I get a shirt ironed", "你好呀", "辛苦了", "是真人吗", "嗯嗯知道了", "拜拜", "今天股市咋样", "帮我写个周报", "地球到月亮多远", "推荐本小说", "怎么减肥最快", "无线网密码多少", "泳池在几楼", "再送两瓶水上来", "电视打不开", "有没有高楼层的房间", "有洗衣机可以用吗", "隔壁太吵了", "附近有什么景点", "能办婚宴吗", "房卡刷不开门"]
  follow_ups:
    - {topic: late_checkout, previous: "What time is checkout?", query: "could we do 3 instead"}
    - {topic: pets, previous: "可以带小狗入住吗", query: "三十斤的呢"}
    - {topic: free_cancellation, previous: "Can I cancel for free a week ahead?", query: "and the day before?"}
    - {topic: breakfast, previous: "早餐几点开始", query: "到几点呢"}
    - {topic: parking, previous: "do you have parking", query: "how much per night"}
    - {topic: extra_bed_children, previous: "房间能加床吗", query: "多少钱一晚"}
    - {topic: deposit, previous: "Do you take a deposit at check-in?", query: "when do I get it back"}
    - {topic: airport_shuttle, previous: "你们有接机吗", query: "半夜也有？"}
    - {topic: smoking, previous: "can I smoke in the room", query: "what about the balcony"}
    - {topic: lost_property, previous: "我的围巾落在房间了", query: "能寄过来不"}
  topic_changes:
    - {topic: parking, previous: "can I bring my dog", query: "Is parking free?"}
    - {topic: breakfast, previous: "能延迟到两点退房吗", query: "早饭几点开始"}
    - {topic: smoking, previous: "how much is the deposit", query: "Can I smoke here?"}
    - {topic: pets, previous: "小孩加床多少钱", query: "能带猫吗"}
    - {topic: airport_shuttle, previous: "is breakfast included", query: "Do you do airport pickups?"}
    - {topic: deposit, previous: "提前一天取消扣钱吗", query: "押金要多少"}
telecom:
  questions:
    roaming: ["off to Spain next week, will my phone work there", "how much is it gonna cost me to use maps in Tokyo", "Crossed into Canada for a day and got charged $40??", "下周去泰国，这卡能上网吗", "人在日本接电话要钱不", "去香港玩三天，流量咋算"]
    early_termination: ["8 months left on my contract and I want out", "What do I owe if I quit now instead of next June?", "signed for two years but im emigrating, do i have to pay the rest", "签了两年，才用半年不想用了", "合约没到期就销户要赔多少", "宽带还剩五个月，现在停掉扣钱吗"]
    number_porting: ["switching carriers, can I keep my digits", "The other company says they need a transfer code from you", "had this number 15 yrs, can i bring it over to you guys", "想换别家，号不想换", "我联通的号能直接转到你们这儿吗", "转网那个授权码怎么弄"]
    data_throttling: ["it says unlimited so why is youtube crawling at the end of the month", "What happens once I go past 50 gigs?", "got a text about high usage and now nothing loads", "说好的不限量，咋一到月底就卡成狗", "用超40个G是不是就变慢了", "收到短信说到量了，现在视频都刷不动"]
    lost_sim: ["phone got nicked on the bus, block my number pls", "Dropped my phone in a lake. How do I get a new card with the same number?", "took the little chip out and now i cant find it", "手机被偷了，赶紧帮我把号停了", "卡找不着了，能再弄一张吗", "手机落出租车上了，怕别人拿去收验证码"]
    broadband_move: ["new apartment on the 1st, can the internet come with me", "We bought a house across town. How do we get the fibre set up there instead?", "relocating next month, do you charge to shift my line", "下个月搬家，网能一起挪过去吗", "换了个小区，原来的宽带咋办", "房东不续租了，师傅能把网装到新房子不"]
    late_payment: ["payday's not till the 15th, will you cut me off", "Forgot last month's bill, what's the damage?", "im a week behind and theres an extra $10 on here", "话费忘交了，会停机吗", "欠了两个月，是不是要多收钱", "工资还没发，账单能拖几天不"]
    family_plan: ["can I put my wife and kids on mine", "There's four of us at home, any way to share one pot of data?", "daughter's getting her first phone, how much to add her", "我的流量能分给爸妈用吗", "想给孩子办张副卡", "一家四口合在一起交能便宜不"]
    router_return: ["service ended, what do I do with the wifi box", "Do you want the modem back or can I toss it?", "you billed me 120 for equipment thats sitting in my closet since i cancelled", "宽带不用了，那个光猫要还吗", "销户后你们装的那个白盒子送哪儿去", "拆机时路由器找不到了，要赔吗"]
    plan_downgrade: ["I barely use 5 gigs, can i pay less", "$80 a month is too much, put me on the 40 one", "If I drop to basic today, when does it kick in?", "199的太贵了，想换59的", "每月流量都用不完，能改个小点的吗", "给我改成最便宜的那档，下月能生效不"]
  off_topic: ["hello?", "cheers mate", "what's your name", "alright got it", "hope your day's going well", "best pizza near me", "how tall is Everest", "write a birthday message for my aunt", "how do I get a wine stain out", "recommend a movie", "how do I set up voicemail", "do you sell the new iPhone", "how do i change my wifi password", "what time does your store open", "I keep getting spam calls", "can't log in to the app", "is there 5G in Denver", "how do I hide my caller ID", "are you hiring", "what channels come with the TV package", "有人吗", "多谢啦", "你叫什么", "好嘞", "早上好", "今晚吃啥好", "帮我算下房贷", "世界杯哪年办", "感冒了吃什么", "写首关于秋天的诗", "怎么设置呼叫转移", "最近的营业厅在哪", "骚扰电话能拦截吗", "服务密码忘了", "有没有尾号888的靓号", "彩铃怎么换", "话费发票在哪开", "通话记录怎么查", "wifi名字怎么改", "你们卖手机吗"]
  follow_ups:
    - {topic: roaming, previous: "How much is data here at home?", query: "and in Mexico?"}
    - {topic: early_termination, previous: "合约到期后销户收费吗", query: "那提前呢"}
    - {topic: number_porting, previous: "can I take my number to another carrier", query: "how long does it take"}
    - {topic: data_throttling, previous: "流量用超了会限速吗", query: "降到多少"}
    - {topic: lost_sim, previous: "I lost my SIM card", query: "how much for a new one"}
    - {topic: broadband_move, previous: "搬家了宽带能移机吗", query: "跨区也行？"}
    - {topic: late_payment, previous: "When is my bill due?", query: "and if I miss that?"}
    - {topic: family_plan, previous: "能把我老婆加到我的套餐里吗", query: "最多几个人"}
    - {topic: router_return, previous: "do I have to send the router back", query: "by when?"}
    - {topic: plan_downgrade, previous: "套餐可以随时往高了改吗", query: "往低了呢"}
  topic_changes:
    - {topic: roaming, previous: "can I add my son to my plan", query: "Does my phone work abroad?"}
    - {topic: lost_sim, previous: "欠费多久会停机", query: "卡丢了怎么补"}
    - {topic: late_payment, previous: "why is my data slow after 50GB", query: "Is there a late fee?"}
    - {topic: plan_downgrade, previous: "搬家宽带怎么迁", query: "能换便宜套餐吗"}
    - {topic: number_porting, previous: "where do I return the router", query: "Can I port my number?"}
    - {topic: family_plan, previous: "出国上网怎么收费", query: "副卡怎么办理"}
gym:
  questions:
    freeze_membership: ["broke my ankle, out for 2 months, do I have to keep paying", "I'm away all summer. Can you put me on hold?", "just found out im pregnant, can i pick this back up next year", "要出差俩月，卡能先停一下吗", "怀孕了暂时练不了，时间能给我留着不", "腰伤了医生让歇一阵，年卡不就白瞎了"]
    guest_pass: ["can my buddy come lift with me saturday", "Sister's in town and isn't a member, can she tag along?", "how much for a plus one", "能带朋友来练一次吗", "我对象没卡，跟我一块进去行不", "闺蜜周末想跟我来蹭一天，要钱吗"]
    class_no_show: ["overslept and missed spin, am i in trouble", "Stuck at work, won't make the 6pm yoga I signed up for", "skipped pilates twice and now the app wont let me book", "约了瑜伽忘去了，会咋样", "今晚单车课赶不上了，不去扣钱吗", "就鸽了两次团课，怎么不让我约了"]
    personal_training_expiry: ["still have 6 sessions with Mike from last year, are they good", "If I buy the 20 pack with a coach, how long do I have to use it?", "my PT credits vanished??", "去年买的私教还剩八节，还能上吗", "教练的课一直没空上，会不会作废", "三十节一对一得多久上完"]
    minimum_age: ["my son's 14, can he use the weights", "im in 10th grade can i join", "Is a 12 year old allowed on the treadmill if I'm next to her?", "我儿子初二，能来练吗", "没满十八能办卡不", "十岁小孩有大人陪着能进器械区吗"]
    locker_overnight: ["can i leave my shoes here till tomorrow", "Went home with my stuff still locked in 32, will you cut the padlock?", "sick of hauling my bag in every day, can it just live in the changing room", "东西放柜子里明天再拿行吗", "昨晚包锁在更衣室没带走，会被清掉吗", "鞋和洗发水懒得天天背，能一直搁那儿不"]
    transfer_membership: ["moving away, can my roommate take over my last 5 months", "Can I sell what's left of my year to someone?", "i never go, can you put it in my brother's name", "卡不想用了，能给我同事吗", "还剩半年，挂闲鱼卖了能过户不", "年卡改成我老婆的名字要多少钱"]
    auto_renewal: ["you charged me again, I thought my year was up", "Does it just end in March or keep rolling?", "dont want next month coming out of my card automatically", "怎么又扣了我一个月的钱", "到期了是不是会自己续上", "连续包月在哪儿关"]
    other_branches: ["signed up downtown, can I use the one by my office", "I'm in Boston next week, will my tag get me in there?", "does my card work at all your clubs", "我在朝阳办的卡，海淀那家能刷吗", "去上海出差能在那边的店练不", "公司楼下也有你们家，我能直接进吗"]
    holiday_hours: ["u open on christmas?", "What time do you shut on New Year's Eve?", "planning a workout thanksgiving morning, will anyone be there", "过年你们开门吗", "国庆那几天几点关", "中秋晚上想去练，不会白跑吧"]
  off_topic: ["hey", "awesome thanks", "you a bot?", "haha fair enough", "see ya", "what's the capital of Peru", "fix my resume", "cheap flights to Miami?", "my car won't start", "who's winning the election", "do you have a sauna", "how many squat racks are there", "is there parking", "whats the wifi password", "treadmill 4 is broken", "do you sell protein shakes", "what's a good exercise for lower back", "are towels provided", "the music is way too loud", "how do I change my profile photo", "哈喽", "谢啦", "你是AI吗", "收到", "回头聊", "明天限号多少", "帮我翻译一句英文", "电脑蓝屏了咋办", "有啥好玩的游戏", "金价现在多少", "有游泳池吗", "淋浴没热水了", "新手先练什么好", "有体脂秤吗", "停车收费不", "你们招前台吗", "练完吃什么比较好", "空调能开大点吗", "有没有饮水机", "椭圆机怎么调阻力"]
  follow_ups:
    - {topic: freeze_membership, previous: "会员卡可以暂停吗", query: "最长多久"}
    - {topic: guest_pass, previous: "Can I bring a friend?", query: "what about two"}
    - {topic: class_no_show, previous: "我约了今晚的团课", query: "要是没去呢"}
    - {topic: personal_training_expiry, previous: "I'm looking at the ten personal training sessions", query: "how long are they good for"}
    - {topic: minimum_age, previous: "十八岁可以自己来练吧", query: "那十五呢"}
    - {topic: locker_overnight, previous: "can I use a locker while I train", query: "and until the next morning?"}
    - {topic: transfer_membership, previous: "年卡能转给别人吗", query: "要手续费不"}
    - {topic: auto_renewal, previous: "Does my membership renew by itself?", query: "how do I turn that off"}
    - {topic: other_branches, previous: "我的卡别的门店能用吗", query: "外地的呢"}
    - {topic: holiday_hours, previous: "what time do you close on weekdays", query: "and on July 4th?"}
  topic_changes:
    - {topic: guest_pass, previous: "卡能停两个月吗", query: "能带朋友来吗"}
    - {topic: holiday_hours, previous: "do my PT sessions expire", query: "Are you open on Christmas?"}
    - {topic: minimum_age, previous: "柜子能放东西过夜吗", query: "几岁可以办卡"}
    - {topic: freeze_membership, previous: "what happens if I miss a booked class", query: "Can I pause my membership?"}
    - {topic: other_branches, previous: "自动续费怎么关", query: "别的店能去吗"}
    - {topic: locker_overnight, previous: "can I give my membership to my sister", query: "Can I keep a locker overnight?"}
