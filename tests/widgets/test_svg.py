from tensorkit.drawing.svg import Box, column, flow, framed, paragraph, row, shortened, tag, text_width


def test_text_is_escaped_and_tags_are_not():
    made = tag("g", tag("text", "<b>&"), style="cell", data_say='"x"', data_edit=None)
    assert made == '<g class="cell" data-say="&quot;x&quot;"><text>&lt;b&gt;&amp;</text></g>'


def test_anchors_move_with_their_box():
    target = Box(10, 10).anchored("middle", 5, 5)
    whole = framed(column([Box(5, 20), row([Box(30, 40), target], gap=2, align=1)], gap=3), padding=1)
    assert (whole.width, whole.height) == (44, 65)
    assert whole.anchors == {"middle": (38, 59)}


def test_a_flow_wraps():
    wrapped = flow([Box(40, 10)] * 5, width=90, gap=5)
    assert (wrapped.width, wrapped.height) == (85, 40)


def test_a_paragraph_breaks_even_a_word_that_is_too_long():
    wrapped = paragraph("two words " + "x" * 25, width=75, font="code")
    assert wrapped.width <= 75
    assert wrapped.markup.count("<text") == 4
    assert ">two words<" in wrapped.markup


def test_wide_letters_count_double():
    assert text_width("数") == text_width("ab")
    assert shortened("数" * 10, text_width("abcde")) == "数数…"
