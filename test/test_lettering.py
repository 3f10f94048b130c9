import pytest

from affect_node.viz import lettering

WHITE, BLACK = (255, 255, 255), (0, 0, 0)


def drawn(text):
    return lettering.lettered(text, 20, BLACK, WHITE).tobytes()


@pytest.mark.parametrize(
    ("name", "other"), [("राधा", "सीता"), ("สมชาย", "สมพรา"), ("王芳", "李娜"), ("דוד", "שרה")]
)
def test_a_name_is_legible_or_its_font_is_named_once(caplog, name, other):
    for remembered in (lettering.lettered, lettering._noto_file):
        remembered.cache_clear()
    are_boxes = drawn(f"{name} speaking") == drawn(f"{other} speaking")
    assert caplog.text.count("apt install fonts-noto-") == are_boxes
