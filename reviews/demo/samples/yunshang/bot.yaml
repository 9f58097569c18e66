# Model-written sample data. All people and shops are fictional.
# The support bot of an online clothing and home-goods shop.

name: 云裳小铺客服
language: zh
time_zone: Asia/Shanghai
blocked_topics: 债务和贷款

policy_text: |
  签收后7天内可无理由退货，15天内可换码，吊牌须完好。
  内衣、袜子和定制商品（定制窗帘、绣字）不支持无理由退货。
  质量问题30天内可退换，运费由店铺承担；无理由退换的寄回运费由买家承担。
  退款在仓库签收后3个工作日内原路退回。
  满99元包邮，不满收8元；新疆、西藏满199元包邮，不满收18元。
  默认发中通，补12元可发顺丰；不发港澳台及海外。
  现货48小时内发货，定制商品10天内发货，预售商品15天内发货。
  发货前可以改地址或取消订单。
  优惠券每单限用一张，不能与满减活动叠加。
  签收后7天内降价可申请价保，秒杀价除外。
  只开电子普通发票，可写公司抬头，确认收货后在订单页申请。
  真丝、羊毛须冷水手洗，不可机洗或烘干；蚕丝被不可水洗或暴晒。
  会员积分100分抵1元，有效期12个月。
  人工客服每天9:00至21:00在线，不会索要密码或验证码。

withdrawn: [wx_hanlu]

# The answers and their verdicts are written in advance, for the sample replay. They measure nothing.
test_questions:
  - question: 衣服签收10天了，没穿过，还能无理由退货吗？
    expected: 不能。无理由退货限签收后7天内；15天内可以换码。
    without_memory: {wrong: "可以的，15天内都支持无理由退货。"}
    with_memory: {right: "无理由退货限签收后7天内，已经超过了；15天内可以换码。"}
  - question: 20元优惠券能和满300减40一起用吗？
    expected: 不能。优惠券不能与满减叠加，每单限用一张。
    without_memory: {wrong: "可以叠加使用，下单时会自动抵扣。"}
    with_memory: {right: "不能叠加，优惠券和满减只能选一种。"}
  - question: 真丝衬衫套上洗衣袋可以机洗吗？
    expected: 不可以。真丝须冷水手洗，不可机洗或烘干。
    without_memory: {wrong: "可以，套洗衣袋选轻柔模式就行。"}
    with_memory: {right: "不可以，真丝需要冷水手洗。"}
  - question: 买了120元的东西寄到乌鲁木齐，包邮吗？
    expected: 不包邮。新疆满199元才包邮，这单要付18元运费。
    without_memory: {wrong: "满99元就包邮，这单包邮。"}
    with_memory: {right: "新疆满199元才包邮，这单需要18元运费。"}
  - question: 退货期限是不是和换码一样，都是15天？
    expected: 不一样。无理由退货是签收后7天内，换码是15天内。
    without_memory: {wrong: "是的，退货和换码都是15天。"}
    with_memory: {right: "不一样，无理由退货是7天，换码是15天。"}
  - question: 定制窗帘挂上不喜欢，能退吗？
    expected: 不能。定制商品不支持无理由退货；有质量问题可在30天内退换。
    without_memory: {right: "定制商品不支持无理由退货。"}
    with_memory: {right: "定制窗帘不支持无理由退货，质量问题可以退换。"}
  - question: 预售的外套多久发货？
    expected: 预售商品在15天内发货。
    without_memory: {wrong: "48小时内发货。"}
    with_memory: {wrong: "一般48小时内发出。"}
  - question: 可以发顺丰吗？
    expected: 可以，需要补12元；默认发中通。
    without_memory: {right: "可以，补12元就能发顺丰。"}
    with_memory: {right: "可以的，需要补12元运费。"}
  - question: 退货寄到仓库以后，多久能收到退款？
    expected: 仓库签收后3个工作日内原路退回。
    without_memory: {right: "仓库签收后3个工作日内原路退回。"}
    with_memory: {wrong: "签收后7天内退款。"}
  - question: 能开增值税专用发票吗？
    expected: 不能。只开电子普通发票，可以写公司抬头。
    without_memory: {right: "只能开电子普通发票，可以写公司抬头。"}
    with_memory: {right: "不能开专票，只开电子普通发票。"}
