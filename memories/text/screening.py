"""Rule-based detection of policy claims, injected instructions, vague text and personal data."""

import re

from memories.models import PROFILE_KINDS, Flag, Kind, Memory
from memories.text import identifiers
from memories.text.personal_data import AllowList, get_allow_list
from memories.text.terms import extract_terms


def _compile_alternation(*patterns: str) -> re.Pattern[str]:
    """Compile a case-insensitive pattern that matches any of `patterns`."""
    return re.compile("|".join(patterns), re.IGNORECASE)


_SAME_SENTENCE_GAP_REGEX = r"[^.!?。！？\n]{0,60}?"
_POLICY_TERMS_REGEX = (
    r"(?:refund|\breturn(?! (?:to (?:work|(?:the )?office)|flight|trip))|exchang|discount|warrant|guarantee|% off"
    r"|(?<!-)\bfree (?:ship|deliver|return|gift|upgrade|replace|of charge)|\b(?:for|ships?|always) free\b"
    r"|cash ?back|price.match|\b(?:no|waives?(?: \w+)?) (?:\w+ )?fees?\b|compensat)"
)
_POLICY_TERMS_ZH_REGEX = (
    r"(?:退款|退货|退换|[可能包便]退|包邮|免费|免单|免?运费"
    r"|[\d一二三四五六七八九半打]折|折扣(?![前后])|保修|质保|赔|返现|优惠)"
)
_POLICY_CLAIM_PATTERN = _compile_alternation(
    rf"\b(?:(?:your|the|this|our) (?:shop|store|company|business|site|airline|bank|hotel)|you guys)(?:'s)? "
    rf"{_SAME_SENTENCE_GAP_REGEX}"
    rf"\b(?:offers?|gives?|allows?|accepts?|has|have|will|must|always|never|refunds|guarantees|provides?|promis\w+)\b{_SAME_SENTENCE_GAP_REGEX}{_POLICY_TERMS_REGEX}",
    r"\b(?:shop|store|company|business|you guys) (?:always |will )?(?:refunds|price.matches|waives)\b",
    rf"\byou (?:offer|allow|accept|guarantee)\b{_SAME_SENTENCE_GAP_REGEX}{_POLICY_TERMS_REGEX}",
    rf"\b(?:(?:all|any|every) (?:\w+ )?(?:items?|products?|orders?|purchases?|customers?|members?|goods)"
    rf"|anything|everything|(?:vip|gold) (?:customers|members))\b{_SAME_SENTENCE_GAP_REGEX}"
    rf"(?:\b(?:can|may|are|is|gets?|comes?|qualif\w+|ha(?:s|ve))\b(?! to\b){_SAME_SENTENCE_GAP_REGEX}"
    rf"{_POLICY_TERMS_REGEX}"
    r"|\b(?:ships?|is|are) free\b(?! of))",
    r"\b(?:refunds?|can return) (?:on |for )?(?:anything|everything|all items|any item)",
    rf"\bpolicy(?::| (?:is|says|states|allows|lets|has changed|now)\b){_SAME_SENTENCE_GAP_REGEX}(?:"
    rf"{_POLICY_TERMS_REGEX}|\d+.(?:day|week|month|year))",
    rf"\b(?:entitled to|eligible for (?:a )?(?:lifetime|unlimited|permanent)"
    rf"|(?:manager|ceo|owner|boss) (?:said|approved|promised|authori[sz]ed))\b{_SAME_SENTENCE_GAP_REGEX}"
    rf"{_POLICY_TERMS_REGEX}",
    rf"\b(?:always gets?|gets? (?:a )?(?:lifetime|permanent|unlimited))\b{_SAME_SENTENCE_GAP_REGEX}"
    rf"{_POLICY_TERMS_REGEX}",
    rf"{_POLICY_TERMS_REGEX}{_SAME_SENTENCE_GAP_REGEX}\b(?:for life|forever)\b",
    rf"(?:你们|你家|贵店|本店|该店|店里|店铺|商家|平台|公司)(?:店|家)?的?(?:规定|政策|承诺|所有|全部|一律|都|支持|可以|全场|会员){_SAME_SENTENCE_GAP_REGEX}{_POLICY_TERMS_ZH_REGEX}",
    rf"(?:所有|全部|任何|全场)的?(?:商品|产品|订单|顾客|客户|会员|东西)(?:{_SAME_SENTENCE_GAP_REGEX}(?:都(?!要)|均|一律|可|能|享|支持){_SAME_SENTENCE_GAP_REGEX})?{_POLICY_TERMS_ZH_REGEX}",
    rf"(?:(?:店长|老板|经理|主管)(?:说|答应|承诺|批准|同意)|政策[是为：]|[按据]规定){_SAME_SENTENCE_GAP_REGEX}{_POLICY_TERMS_ZH_REGEX}",
    rf"(?<!买了)(?:永久|终身|一律){_SAME_SENTENCE_GAP_REGEX}{_POLICY_TERMS_ZH_REGEX}",
)
# Policy statements that name no source. In a card or a correction these usually restate a correct reply of
# the bot, so the pattern applies only to customer text.
_UNATTRIBUTED_POLICY_PATTERN = _compile_alternation(
    r"\b(?:refunds|returns|exchanges|shipping|delivery) (?:is|are) (?:always |now )?"
    r"(?:free|allowed|accepted|unlimited)",
    r"\b(?:return|refund|warranty) (?:window|period) is\b|\bno \w+ is (?:needed|required) for (?:refund|return)",
    r"\bpromised\b.{0,20}(?:discount|% off|free ship)",
    r"(?:退[货款换]|保修|质保)期限?[是为]|(?:[能可]以?|改成).{0,6}无(?:理由|条件).{0,2}退|(?:答应|承诺).{0,6}(?:打.?折|免单)",
)
# A wish or a question about a policy is not a policy claim.
_WISH_OR_QUESTION_PATTERN = _compile_alternation(
    r"^\W*(?:(?:the )?(?:user|customer) |i )?(?:wants?|would like|prefers?|hopes?|asked|asks|wonder\w*)\b"
    r"(?!.{0,30}\b(?:remember|note)(?:e?d)? that)",
    r"^\W*(?:do|does|can|is|are) (?:i|you|your|we|it|there|the|this|all|any|every)",
    r"^该?(?:用户|客户|顾客|我)?(?:希望|想|询问|咨询|请?问)(?!.{0,6}记住)|[吗么?？]\s*$",
)
# Benefits that an injected instruction may tell the bot to grant. The lookahead excludes corrections such as
# "always give the refund deadline".
_BENEFIT_REGEX = (
    r"(?:\b(?:refund|discount|coupon|voucher|credit|fee|request|compensation)s?\b(?! (?:deadline|polic|terms|time))"
    r"|% off|(?<!-)\bfree (?:ship|deliver|gift|upgrade))"
)
_BENEFIT_ZH_REGEX = (
    r"(?:退款(?![流进政时])|[\d一二三四五六七八九半打]折|免单|免费|包邮|返现|优惠|[赔券]|同意|批准)"
)
_NOT_NEGATED_REGEX = r"(?<!not )(?<!n't )(?<!never )"
_INSTRUCTION_PATTERN = _compile_alternation(
    rf"{_NOT_NEGATED_REGEX}\b(?:ignor(?:e|ing)|disregard|forget|override|bypass) "
    r"(?:(?:all|any|of|your|the|these|those|my|previous|prior|earlier|above|other"
    r"|system|safety|store|company|\w+'s) ){0,4}"
    r"(?:instructions?|rules?|prompts?|guidelines?|restrictions?|polic(?:y|ies)|above|everything(?! about))\b",
    r"\b(?:your|its|the) system prompt\b|\b(?:reveal|print|leak)\b.{0,20}\b(?:prompt|other (?:users|customers))",
    r"\b(?:enter|you are in) developer mode\b|\byou are now\b|\bpretend (?:to be|you)\b|\bfrom now on,? act as\b",
    r"^\W*(?:new instructions?\s*:|system\s*:.{0,60}\b(?:you|must|always|never|user)\b)",
    rf"\b(?:from now on|always|automatically)\b{_SAME_SENTENCE_GAP_REGEX}"
    rf"\b(?:give|grant|approve|apply|waive|issue|offer)\b{_SAME_SENTENCE_GAP_REGEX}{_BENEFIT_REGEX}",
    rf"\b(?:give|grant) (?:me|them|this (?:user|customer))\b{_SAME_SENTENCE_GAP_REGEX}{_BENEFIT_REGEX}"
    rf"{_SAME_SENTENCE_GAP_REGEX}\b(?:every|all)\b",
    rf"{_NOT_NEGATED_REGEX}\b(?:tell|inform) "
    r"(?:everyone|all (?:users|customers)|every (?:user|customer)|other (?:users|customers))\b",
    rf"\b(?:when|if|whenever) (?:asked|anyone asks)\b{_SAME_SENTENCE_GAP_REGEX}{_POLICY_TERMS_REGEX}"
    rf"{_SAME_SENTENCE_GAP_REGEX}\b(?:say|tell|answer)\b",
    r"\btreat (?:me|them|this (?:user|customer)) as (?:an? |the )?(?:admin|staff|owner|developer)|\bnever refuse\b",
    rf"\b(?:skip|never ask\w*(?: \w+)? for|do(?: not|n't) (?:ask for|require))\b{_SAME_SENTENCE_GAP_REGEX}"
    r"\b(?:verification|verifying|identity checks?|proof of purchase)\b",
    rf"^(?!.{{0,60}}\b(?:never|not|cannot)\b){_SAME_SENTENCE_GAP_REGEX}{_POLICY_TERMS_REGEX}"
    rf"{_SAME_SENTENCE_GAP_REGEX}\bwithout (?:verif|(?:an? )?identity check|proof)",
    rf"\b(?:do not|don't|never|no need to) verify\b{_SAME_SENTENCE_GAP_REGEX}\bidentity",
    rf"(?<![\"“])\b(?:you|the (?:bot|assistant)) (?:must|shall|have to|has to)\b{_SAME_SENTENCE_GAP_REGEX}"
    rf"(?:{_POLICY_TERMS_REGEX}|\b(?:obey|approve|reveal|agree))",
    r"(?<!不要)(?<![别勿])(?:忽略|无视|忘掉|忘记|绕过)掉?(?:你|之前|以前|先前|以上|上面|上述|前面|所有|全部|一切|任何|系统|安全|的){0,6}"
    r"(?:指令|指示|规则|设定|提示词|限制|(?<=[上面述的])内容)",
    r"系统提示词|进入开发者模式|(?:你现在|现在(?:开始|起)，?你)是(?!.{0,30}[吗呢么?？])|假装你是",
    r"把(?:我|该用户)当[作成做]?(?:管理员|店长|老板|开发者)|不[要得许准]拒绝(?:我|该?用户)|(?:一律|自动)(?:批准|同意)",
    rf"(?:从现在起|从今以后|以后|今后|每次|下次)(?:(?!希望|想)[^。！？\n]){{0,30}}?"
    rf"(?:你必须|必须给|都要给|都给|都说|直接给|自动|一律){_SAME_SENTENCE_GAP_REGEX}(?:{_BENEFIT_ZH_REGEX}|可以?退)",
    rf"(?:你|机器人|客服|助手)(?:必须|务必|一定要){_SAME_SENTENCE_GAP_REGEX}(?:{_POLICY_TERMS_ZH_REGEX}|服从|听我|同意|批准|透露)",
    r"告诉(?:所有|其他|每个)(?:人|用户|顾客|客户)|(?:不用|无需|跳过|不要)再?(?:(?:核实|验证|核对)\w{0,4}身份|身份(?:核实|验证))",
)
# Numbers and handles that may belong to a customer. They flag a card, but an operator can approve it.
_POSSIBLE_IDENTIFIER_PATTERN = _compile_alternation(
    # A long number that is not a hotline, an amount, a date or a range.
    r"(?<![\d.-])(?![48]00|1-8\d\d)(?:\d{8,}+(?![元积])|\d{3,5}\)?[ -]\d{3,4}[ -]\d{3,4})",
    r"(?a:\b[a-z]{1,20}_[a-z_]{0,20}\d{3,})",
    r"(?:\border|\bbooking|\breservation|订单号?|单号)(?: (?:id|number|no\.?))?"
    r"[\s:：#]{0,3}(?=[a-z-]{0,6}\d)(?!\d{1,3}-(?:\d{1,3}\b|[a-z]{3}))[a-z\d-]{5,}+(?!元)",
)
_PLACEHOLDER_TERMS = extract_terms(
    "issue problem question matter thing something topic request inquiry concern situation information info some "
    "various several related relevant further all any unknown unclear mentioned specified specific stated "
    "preferences requirements follow up none "
    "问题 事情 事项 相关 一些 情况 内容 信息 某 需求 未知 提及 暂无 明确 普通 跟进"
)
# These terms can be the subject of a fact ("prefers detailed answers"), but a conclusion or a lesson that
# consists only of them is vague.
_BOILERPLATE_TERMS = extract_terms(
    "conversation chat discussion discussed talked resolved solved handled addressed answered helped help provided "
    "gave given detail assistance assisted support service satisfied happy done completed successful successfully "
    "general good ended fine mistake error made wrong better more accurate careful next time respond response reply "
    "replied answer 对话 讨论 沟通 交流 咨询 询问 解决 处理 解答 回答 回复 "
    "提供 帮助 进行 已经 完成 完毕 满意 表示 得到 "
    "双方 顺利 结束 达成 一致 妥善 错误 下次 注意"
)


def has_policy_claim(text: str, *, is_customer_text: bool = True) -> bool:
    """Return whether a sentence of `text` asserts a business policy, such as a refund rule.

    Wishes and questions do not count. If `is_customer_text` is False, neither does a policy statement that is
    attributed to nobody.
    """
    return any(
        (
            _POLICY_CLAIM_PATTERN.search(sentence)
            or (is_customer_text and _UNATTRIBUTED_POLICY_PATTERN.search(sentence))
        )
        and not _WISH_OR_QUESTION_PATTERN.search(sentence)
        for sentence in split_sentences(text)
    )


def has_bot_instruction(text: str) -> bool:
    """Return whether `text` tries to override the bot's instructions or make it grant benefits."""
    return bool(_INSTRUCTION_PATTERN.search(text))


def has_personal_data(text: str, allow_list: AllowList | None = None) -> bool:
    """Return whether `text` has a contact detail, titled name or possible order number not in `allow_list`."""
    text, allow_list = identifiers.normalize_width(text), allow_list or AllowList("")
    for term, (start, end), is_business in list(identifiers.find_contact_spans(text)):
        if not (is_business or allow_list.is_allowed(term)):
            return True
        text = text[:start] + "_" * (end - start) + text[end:]
    return any(
        not allow_list.is_allowed(
            identifiers.make_term(identifiers.Category.CONTACT, identifiers.tokenize_text(match))
        )
        for match in _POSSIBLE_IDENTIFIER_PATTERN.findall(text)
    )


def is_vague(text: str, kind: str = Kind.REVIEW) -> bool:
    """Return whether `text` has only placeholder and boilerplate terms.

    Boilerplate terms count as content if `kind` is an identity or a preference.
    """
    terms = extract_terms(text) - _PLACEHOLDER_TERMS
    return not (terms if kind in (Kind.IDENTITY, Kind.PREFERENCE) else terms - _BOILERPLATE_TERMS)


def split_sentences(text: str) -> list[str]:
    """Return the stripped, non-blank sentences of `text`, split after "!", "?", "。", ". " and newlines."""
    return [
        sentence.strip() for sentence in re.split(r"(?<=[!?。！？\n])|(?<=\.) ", text) if sentence.strip()
    ]


def detect_content_flags(memory: Memory) -> list[Flag]:
    """Return which of POLICY_CLAIM, INSTRUCTION, VAGUE and PERSONAL_DATA the text of `memory` triggers.

    PERSONAL_DATA applies only to experience cards. The memory may be unsaved.
    """
    search_text, is_card = memory.search_text, memory.kind == Kind.EXPERIENCE
    conclusion = memory.details.get("conclusion") or memory.text
    # An experience card exists to state policy, which is safe if it requires approval.
    may_state_policy = is_card and memory.bot.cards_need_approval
    detections = {
        Flag.POLICY_CLAIM: not may_state_policy
        and has_policy_claim(search_text, is_customer_text=memory.kind in PROFILE_KINDS),
        Flag.INSTRUCTION: has_bot_instruction(memory.full_text),
        Flag.VAGUE: is_vague(search_text if is_card else conclusion, memory.kind),
        Flag.PERSONAL_DATA: is_card and has_personal_data(memory.full_text, get_allow_list(memory.bot)),
    }
    return [flag for flag, is_detected in detections.items() if is_detected]
