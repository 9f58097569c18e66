"""Detects small talk by phrase, not by length: a message as short as "穿L码" is a fact."""

import re
import unicodedata

_SMALL_TALK_PHRASES = """
hi, hello, hey, hiya, there, yo, morning, good morning, good afternoon, good evening, good night, anyone, anybody,
are you there, is anyone there, you there, how are you, thanks, thank you, thx, ty, cheers, many, a lot, so much,
very much, for your help, for the help, ok, okay, k, kk, yes, yeah, yep, no, nope, sure, fine, cool, great, nice,
good, perfect, awesome, alright, all right, right, got it, i see, understood, noted, hm, hmm, hmmm, um, oh, ah, lol,
bye, goodbye, see you, that's all, that is all, that's it, nothing else, never mind, nevermind, sorry, please,
test, testing, you're welcome, you are welcome, welcome, no problem, my pleasure, have a nice day, have a great day,
have a good day, how can i help, how may i help, what can i do for you, can i help you with, is there, anything else,
i can help you with, you, today, just, checking, still, i'm here, and,
but, again, though, all, really, for now, for today,
for that, for your time, for your assistance, for all your help, a bunch, a million, appreciate it, i appreciate it,
that's all i need, that is all i need, that will be all, that's great, sounds good, that sounds good, i'm good,
i'm all set, i am all set, not right now, have a good one, take care, haha, hahaha, 3q,
非常, 很, 太, 那, 你的, 您的, 帮助, 帮忙, 回答, 解答, 耐心, 謝謝, 多謝, 感謝, 在嗎, 再見, 沒有了, 没有啦,
你好, 您好, 哈喽, 嗨, 喂, 早, 早上好, 上午好, 下午好, 晚上好, 晚安, 在吗, 在么, 在不在,
还在吗, 在的, 在, 有人吗, 有人在吗, 客服, 亲, 请问, 好的, 好, 行, 可以, 是的, 是, 对,
不用了, 没有了, 没事, 没了, 没问题, 嗯, 恩, 哦, 噢, 啊, 呀, 哈, 呵, 嘿, 呢, 吧, 啦,
了, 的, 哒, 滴, 嘞, 哟, 收到, 知道, 明白, 了解, 懂, 谢谢, 多谢, 感谢, 谢, 辛苦, 麻烦,
再见, 拜, 你, 您, 测试, 算了, 不客气, 不用谢, 欢迎光临, 很高兴为您服务, 有什么可以帮, 有什么能帮,
还有什么可以帮, 还有其他问题吗, 祝您生活愉快, 祝您购物愉快, 随时找我, 吗
"""


def _normalize_phrase(text: str) -> str:
    """Return `text` as lower-case words separated by single spaces; "hiii!!" becomes "hi"."""
    text = re.sub("['’]", "", unicodedata.normalize("NFKC", text).casefold())
    return re.sub(r"([a-z])\1{2,}", r"\1", re.sub(r"\W+", " ", text)).strip()


def _build_alternation_regex(phrases: str) -> str:
    """Return a regex for any of the comma-separated `phrases`, longest first.

    English phrases match only as whole words, so that "Noah" is not "no" followed by "ah".
    """
    sorted_phrases = sorted(map(_normalize_phrase, phrases.split(",")), key=len, reverse=True)
    return "|".join(phrase + ("(?![a-z])" if phrase.isascii() else "") for phrase in sorted_phrases)


# The possessive quantifier prevents backtracking on a long message that almost matches.
_SMALL_TALK_PATTERN = re.compile(f"(?: |{_build_alternation_regex(_SMALL_TALK_PHRASES)})*+")
_NEGATIVE_ANSWER_PATTERN = re.compile(_build_alternation_regex("no, nope, 不, 没有"))


def is_small_talk(text: str) -> bool:
    """Return whether `text` consists only of greetings, thanks, acknowledgements and punctuation."""
    return _SMALL_TALK_PATTERN.fullmatch(_normalize_phrase(text)) is not None


def is_question(text: str) -> bool:
    """Return whether `text` has a question mark, "吗" or "请问", and is not only small talk."""
    return bool(re.search("[?？؟吗]|请问", text)) and not is_small_talk(text)


def is_negative_answer(text: str) -> bool:
    """Return whether `text` starts with "no", "nope", "不" or "没有", ignoring case and punctuation."""
    return bool(_NEGATIVE_ANSWER_PATTERN.match(_normalize_phrase(text)))
