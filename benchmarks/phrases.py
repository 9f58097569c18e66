"""Model-written phrase tables for generating English and Chinese memories and questions."""

import itertools
import random

PRODUCTS = {
    "en": "tent, rain jacket, hiking boots, sleeping bag, head torch, rucksack, wool jumper, camping stove, "
    "water filter, trail shoes, fleece, gloves, compass, kayak paddle, bike helmet, desk lamp, office "
    "chair, coffee grinder, blender, duvet, curtains, rice cooker, air purifier, laptop stand, keyboard, "
    "monitor, headphones, pushchair, car seat, yoga mat, suitcase, winter coat, linen shirt, running "
    "vest, dog harness, cat tree, bookshelf, frying pan, kettle, sofa",
    "zh": "帐篷, 冲锋衣, 登山鞋, 睡袋, 头灯, 背包, 羊毛衫, 卡式炉, 净水器, 跑鞋, 卫衣, 手套, "
    "连衣裙, 风衣, 头盔, 台灯, 办公椅, 咖啡机, 破壁机, 蚕丝被, 窗帘, 电饭煲, 空气净化器, "
    "电脑支架, 键盘, 显示器, 耳机, 婴儿车, 安全座椅, 瑜伽垫, 行李箱, 羽绒服, 衬衫, 睡衣, "
    "牵引绳, 猫爬架, 书架, 炒锅, 水壶, 沙发",
}
CITIES = {
    "en": "Leeds, Bristol, Glasgow, Cardiff, Belfast, York, Bath, Derby, Exeter, Dundee",
    "zh": "苏州, 厦门, 成都, 杭州, 大连, 西安, 武汉, 昆明, 青岛, 长沙",
}
FACT_TEMPLATES = {
    "en": [
        ("identity", "Runs a {product} repair shop in {city}"),
        ("preference", "Prefers a plain {product}, collected in {city}"),
        ("preference", "Would rather buy a used {product} near {city}"),
        ("requirement", "Needs a VAT invoice for each {product} sent to {city}"),
        ("requirement", "Can only take delivery of the {product} at weekends in {city}"),
        ("follow_up", "Waiting for a refund on the {product} returned in {city}"),
        ("correction", "Was wrongly told the {product} ships free to {city}; quote the fee"),
        ("review", "Asked about a damaged {product}; a swap was booked at the {city} branch"),
    ],
    "zh": [
        ("identity", "在{city}开了一家{product}维修店"),
        ("preference", "喜欢素色的{product}，习惯在{city}自提"),
        ("preference", "更愿意在{city}买二手{product}"),
        ("requirement", "寄往{city}的{product}需要增值税专用发票"),
        ("requirement", "{product}只能周末送到{city}"),
        ("follow_up", "在{city}退回的{product}还在等退款"),
        ("correction", "曾被误告知{product}寄{city}包邮，下次要说明运费"),
        ("review", "反映{product}破损，已约好在{city}门店换货"),
    ],
}
MISTAKES = {
    "en": "Overstated the return window, Quoted the wrong delivery fee, Promised next-day delivery, Left out "
    "the assembly charge, Misread the size chart, Added two coupons together, Gave the wrong warranty "
    "period, Claimed stock that was gone, Did not ask for the order date, Gave unsafe cleaning advice, "
    "Confused two models, Forgot the customs duty, Offered a refund on a custom order, Miscounted loyalty "
    "points, Gave the wrong opening hours, Said soon with no date, Skipped the recall notice, Misstated "
    "the weight limit, Sent the wrong manual, Ignored the gift wrap request, Mixed up deposit and price, "
    "Promised cash on delivery, Omitted the battery rules, Gave an expired offer, Misquoted the "
    "instalment rate",
    "zh": "把退货期限说长了, 报错了运费, 承诺了次日达, 漏说了安装费, 看错了尺码表, 把两张优惠券叠加计算, "
    "说错了保修期, 把缺货说成有货, 没有询问下单日期, 给了不当的清洗建议, 混淆了两个型号, "
    "忘了提醒关税, 答应定制款可退, 算错了积分, 说错了营业时间, 只说尽快而没给日期, 漏了召回通知, "
    "说错了承重, 发错了说明书, 忽略了礼品包装要求, 混淆了定金和总价, 承诺了货到付款, "
    "没提电池寄送限制, 给了过期的活动, 报错了分期费率",
}
CARD_TEMPLATES = {
    "en": "{mistake} for a {product} going to {city}",
    "zh": "顾客在{city}买{product}时，{mistake}",
}
QUESTION_TEMPLATES = {
    "en": [
        "Can I still send back the {product} I got in {city}?",
        "How much is delivery of a {product} to {city}?",
    ],
    "zh": ["我在{city}买的{product}还能退吗？", "{product}寄到{city}要多少运费？"],
}


def _get_template_values(language: str) -> list[dict[str, str]]:
    pairs = itertools.product(PRODUCTS[language].split(", "), CITIES[language].split(", "))
    return [{"product": product, "city": city} for product, city in pairs]


def generate_facts() -> list[tuple[str, str, str]]:
    """Return 6,400 (kind, text, tag) tuples, the English ones first."""
    return [
        (kind, template.format(**values), values["product"])
        for language in FACT_TEMPLATES
        for values in _get_template_values(language)
        for kind, template in FACT_TEMPLATES[language]
    ]


def generate_cards(count: int) -> list[str]:
    """Return `count` distinct experience card texts. The maximum is 20,000."""
    texts = [
        CARD_TEMPLATES[language].format(mistake=mistake, **values)
        for language in CARD_TEMPLATES
        for mistake in MISTAKES[language].split(", ")
        for values in _get_template_values(language)
    ]
    return random.Random(1).sample(texts, count)


def generate_question(rng: random.Random) -> str:
    """Return a random question with a random numeric suffix, so that it misses the caches."""
    language = rng.choice(list(QUESTION_TEMPLATES))
    question = rng.choice(QUESTION_TEMPLATES[language]).format(**rng.choice(_get_template_values(language)))
    return f"{question} {rng.randrange(1000)}"
