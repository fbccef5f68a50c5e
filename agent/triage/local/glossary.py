"""Chinese put into English word by word, so that what is learnt in one language serves the other.

The default embedding model knows no Chinese, and one that does is five times its size.
"""

import re
from pathlib import Path

HAN = "\u3400-\u9fff"
GLOSSARY = Path(__file__).with_name("glossary.txt")

_ENGLISH = {
    word: english
    for english, words in (line.split("=") for line in GLOSSARY.read_text("utf-8").splitlines())
    for word in words.split()
}
_LONGEST = max(map(len, _ENGLISH))
_RUN = re.compile(f"[{HAN}]+")
_SIMPLER = str.maketrans(
    "無開關閉啟動執錯誤問題檔設編輯視顯為麼嗎這個們會後時間點擊選擇輸鍵碼應該議請幫謝資數據庫網絡連線務統戶帳號錄註冊單訂"
    "價發現處裝擴終調試運載導刪複製貼儲尋頁圖標體語異潰敗斷沒還過從與對於當樣種讓給將總經況驟結預實際級項夾腳變參類掛機。、",
    "无开关闭启动执错误问题档设编辑视显为么吗这个们会后时间点击选择输键码应该议请帮谢资数据库网络连线务统户帐号录注册单订"
    "价发现处装扩终调试运载导删复制贴储寻页图标体语异溃败断没还过从与对于当样种让给将总经况骤结预实际级项夹脚变参类挂机.,",
)


def glossed(text: str) -> str:
    """Words that the glossary lacks stay as they are."""
    if not _RUN.search(text):
        return text
    return _RUN.sub(lambda run: _gloss(run[0]), text.translate(_SIMPLER))


def words_of(run: str) -> list[str]:
    """Splits Chinese where it leaves the fewest pieces. A character outside the glossary stands alone."""
    best: list[tuple[float, int]] = [(0, 0)]
    for end in range(1, len(run) + 1):
        starts = range(max(0, end - _LONGEST), end)
        known = [(best[start][0] + 1, start) for start in starts if run[start:end] in _ENGLISH]
        best.append(min([*known, (best[-1][0] + 1.5, end - 1)]))
    words, end = [], len(run)
    while end:
        words.append(run[best[end][1] : end])
        end = best[end][1]
    return words[::-1]


def in_english(word: str) -> str:
    return _ENGLISH.get(word) or word


def _gloss(run: str) -> str:
    pieces = (f" {_ENGLISH[word]} " if word in _ENGLISH else word for word in words_of(run))
    return f" {' '.join(''.join(pieces).split())} "
