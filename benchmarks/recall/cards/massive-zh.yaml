# Model-written cards.
# Written from the intents' names alone, without reading any query; the names are from Amazon's MASSIVE (CC BY 4.0).
alarm_set:
  issue_description: "未确认上午或下午就设置了闹钟"
  correct_approach: "确认时间和重复周期后设置闹钟并复述"
  applicable_scenario: "用户要求设置闹钟"
  example_queries: ["设个明早七点的闹钟", "半小时后叫醒我", "工作日每天六点半叫我起床", "帮我加一个下午的闹铃", "明天要早起，定个闹钟", "把闹钟定在周六八点"]
cooking_recipe:
  issue_description: "提供菜谱时遗漏了食材用量和烹饪时间"
  correct_approach: "完整给出食材、用量、步骤和时间"
  applicable_scenario: "用户询问菜谱或烹饪方法"
  example_queries: ["红烧肉怎么做", "找个简单的晚餐食谱", "做蛋糕需要哪些材料", "鸡蛋要煮几分钟", "家里只有土豆能做什么菜", "教我包饺子"]
iot_hue_lightchange:
  issue_description: "将更改灯光颜色的指令误判为开关灯"
  correct_approach: "识别目标房间和颜色后调整灯光"
  applicable_scenario: "用户要求更改智能灯的颜色或色调"
  example_queries: ["把灯调成蓝色", "客厅换成暖光", "给灯换个颜色", "我想要浪漫一点的灯光", "卧室的灯变成红色", "把灯光切换到阅读模式"]
iot_wemo_off:
  issue_description: "关闭了错误的智能插座"
  correct_approach: "确认目标插座后断电并反馈状态"
  applicable_scenario: "用户要求关闭智能插座"
  example_queries: ["关掉智能插座", "把厨房插座断电", "关闭wemo插座", "插座不用了，关了吧", "把接风扇的那个插头关掉", "切断插座电源"]
lists_createoradd:
  issue_description: "添加条目时覆盖了已有清单"
  correct_approach: "区分新建和追加，并保留原有条目"
  applicable_scenario: "用户要求新建清单或添加条目"
  example_queries: ["把牛奶加到购物清单", "新建一个待办列表", "清单里再加一项", "帮我建个旅行用品单子", "在待办里记上取快递", "我要列一份新的清单"]
lists_query:
  issue_description: "未读取清单就编造了其中的条目"
  correct_approach: "读取指定清单并如实播报"
  applicable_scenario: "用户查询已有清单或其内容"
  example_queries: ["我的购物清单上有什么", "念一下待办事项", "我有哪些列表", "清单里有鸡蛋吗", "看看还剩几样没买", "打开我昨天建的清单"]
music_likeness:
  issue_description: "将表达音乐喜好误判为播放请求"
  correct_approach: "记录偏好并按要求收藏或评分"
  applicable_scenario: "用户表达对歌曲或音乐类型的喜爱"
  example_queries: ["我喜欢这首歌", "收藏当前歌曲", "给这首歌打五星", "记住我爱听爵士乐", "这歌真好听", "这是我最喜欢的歌手"]
music_query:
  issue_description: "未查询播放信息就给出了错误的歌名"
  correct_approach: "根据曲目元数据回答歌名、歌手和专辑"
  applicable_scenario: "用户询问歌曲或歌手信息"
  example_queries: ["这首歌叫什么", "这是谁唱的", "现在放的是哪张专辑", "这首曲子哪年发行的", "刚才那首是什么歌", "这个歌手还有什么作品"]
music_settings:
  issue_description: "混淆了单曲循环与列表循环"
  correct_approach: "按指令设置播放模式并确认"
  applicable_scenario: "用户要求调整音乐播放设置"
  example_queries: ["开启随机播放", "单曲循环这首歌", "改成顺序播放", "别再重复播放了", "把歌单顺序打乱", "切到下一首"]
news_query:
  issue_description: "将过期报道当作最新新闻播报"
  correct_approach: "检索最新报道并说明来源和时间"
  applicable_scenario: "用户查询新闻或时事"
  example_queries: ["今天有什么新闻", "播报一下头条", "国际上最近发生了什么", "有没有科技方面的新消息", "我想听本地新闻", "选举有什么最新进展"]
play_audiobook:
  issue_description: "续播有声书时从头开始播放"
  correct_approach: "确认书名并从保存的进度继续"
  applicable_scenario: "用户要求播放或续播有声书"
  example_queries: ["播放我的有声书", "接着上次的地方讲", "我想听西游记", "从第三章开始读", "继续播放昨晚那本小说", "找本书念给我听"]
play_game:
  issue_description: "对玩游戏的请求仅回复了游戏介绍"
  correct_approach: "启动指定游戏或提供可玩的选项"
  applicable_scenario: "用户要求玩游戏"
  example_queries: ["我们玩个游戏吧", "打开猜谜游戏", "陪我下盘棋", "来一局成语接龙", "我想玩扑克", "启动我上次玩的游戏"]
play_music:
  issue_description: "忽略指定的歌手或风格而随机播放"
  correct_approach: "按歌名、歌手、风格或歌单匹配后播放"
  applicable_scenario: "用户要求播放音乐"
  example_queries: ["放点音乐", "来一首周杰伦的歌", "播放我的跑步歌单", "我想听轻松的钢琴曲", "随便放几首老歌", "放我收藏的歌曲"]
qa_currency:
  issue_description: "使用过期汇率且颠倒了兑换方向"
  correct_approach: "确认币种和方向后按最新汇率换算"
  applicable_scenario: "用户询问汇率或货币换算"
  example_queries: ["一美元等于多少人民币", "今天欧元汇率是多少", "一千块能换多少日元", "英镑兑美元涨了吗", "帮我把港币换算成人民币", "美元和欧元哪个更值钱"]
qa_definition:
  issue_description: "解释多义词时未考虑语境"
  correct_approach: "结合语境给出定义，必要时举例"
  applicable_scenario: "用户询问词语或概念的含义"
  example_queries: ["这个词是什么意思", "什么是通货膨胀", "解释一下光合作用", "画蛇添足指的是什么", "查一下算法的定义", "生态系统怎么理解"]
qa_maths:
  issue_description: "计算时忽略了运算优先级"
  correct_approach: "确认算式并按运算规则求值"
  applicable_scenario: "用户提出数学计算问题"
  example_queries: ["十二乘以八等于几", "一百的平方根是多少", "算一下两百的百分之十五", "三十五加四十七", "九十除以六得多少", "帮我解一道数学题"]
qa_stock:
  issue_description: "将上一交易日收盘价当作实时股价"
  correct_approach: "查询最新行情并注明报价时间"
  applicable_scenario: "用户查询股票价格或股市行情"
  example_queries: ["苹果现在股价多少", "今天大盘怎么样", "我关注的股票涨了吗", "查一下上证指数", "腾讯收盘价是多少", "这只股票最近走势如何"]
recommendation_events:
  issue_description: "推荐了已经结束的活动"
  correct_approach: "根据地点和日期推荐仍可参加的活动"
  applicable_scenario: "用户寻找本地或近期活动"
  example_queries: ["这周末有什么活动", "附近有演唱会吗", "推荐一个最近的展览", "今晚城里有什么好玩的", "有没有适合带孩子参加的活动", "下个月本地有什么演出"]
recommendation_locations:
  issue_description: "推荐地点时忽略了距离和营业状态"
  correct_approach: "根据位置和需求推荐正在营业的场所"
  applicable_scenario: "用户寻找餐厅、商店或景点"
  example_queries: ["附近有什么好吃的餐厅", "推荐一家咖啡馆", "最近的超市在哪", "这边有哪些值得去的景点", "找个评价好的酒吧", "周围哪里可以逛街"]
recommendation_movies:
  issue_description: "推荐电影时忽略了类型偏好和上映状态"
  correct_approach: "按偏好推荐影片并说明观看渠道"
  applicable_scenario: "用户请求电影推荐"
  example_queries: ["推荐一部好看的电影", "最近影院在放什么", "今晚看什么片好", "有没有高分喜剧", "找部适合全家看的电影", "哪部新片值得看"]
social_query:
  issue_description: "未读取社交账号就声称没有新动态"
  correct_approach: "获得授权后查询并概括动态和通知"
  applicable_scenario: "用户查询社交媒体动态"
  example_queries: ["朋友圈有什么新动态", "有人给我的帖子点赞吗", "看看微博热搜", "我的好友最近发了什么", "有没有新的评论", "查一下我的社交账号通知"]
takeaway_query:
  issue_description: "未核实就承诺了外卖服务和送达时间"
  correct_approach: "查询商家配送信息或订单状态后回答"
  applicable_scenario: "用户询问外卖服务或订单进度"
  example_queries: ["我的外卖到哪了", "这家店送外卖吗", "我点的餐还要多久", "附近哪些餐厅能配送", "那家饭馆可以打包自取吗", "查一下外卖订单状态"]
transport_query:
  issue_description: "未确认起终点就提供了班次和路线"
  correct_approach: "确认起终点和时间后查询交通信息"
  applicable_scenario: "用户查询路线或公共交通时刻"
  example_queries: ["下一班火车几点开", "去机场怎么走", "地铁末班车是几点", "到市中心坐哪路公交", "坐高铁去上海要多久", "明早有哪些车次"]
transport_taxi:
  issue_description: "未确认上车地点就提交了叫车订单"
  correct_approach: "确认上车点、目的地和时间后叫车"
  applicable_scenario: "用户要求叫车或预约出租车"
  example_queries: ["帮我叫辆出租车", "我要打车去机场", "预约明早八点的车", "叫个网约车送我回家", "现在能派辆车来接我吗", "订一辆去火车站的专车"]
transport_ticket:
  issue_description: "未确认日期和座席就预订了车票"
  correct_approach: "核对行程、座席和价格后订票"
  applicable_scenario: "用户要求购买交通票"
  example_queries: ["帮我订张火车票", "买明天去北京的高铁票", "我要订往返车票", "订一张最便宜的卧铺", "给我买周五回家的票", "预订两张二等座"]
transport_traffic:
  issue_description: "根据历史数据断言当前道路畅通"
  correct_approach: "查询实时路况并说明拥堵和绕行方案"
  applicable_scenario: "用户询问道路交通状况"
  example_queries: ["现在路上堵吗", "去公司的路况怎么样", "高速上有事故吗", "哪条路车少一点", "市中心交通情况如何", "回家的路要堵多久"]
weather_query:
  issue_description: "播报了错误城市或日期的天气"
  correct_approach: "确认地点和日期后查询天气预报"
  applicable_scenario: "用户询问天气或相关出行准备"
  example_queries: ["今天天气怎么样", "明天会下雨吗", "外面多少度", "出门要带伞吗", "这周末冷不冷", "查一下未来一周的天气"]
