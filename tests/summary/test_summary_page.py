from tests.summary.tickets import MIXED, STOLEN


def cells(page, table, first_cell):
    return page.locator(f"{table} tr", has_text=first_cell).first.locator("td").all_inner_texts()


def test_the_page_follows_the_emotion_and_opens_an_example(cli, written, saved, show):
    themes = saved('"<b>Post</b>" = ["the parcel is late"]', "themes.toml")
    flags = ("--role", "customer", "--by", "queue", "--themes", themes, "--format", "html")
    page = show(cli("summarize", written(*MIXED), *flags).out, width=380, height=700)
    first = page.locator("#themes > li").first

    def figures():
        return (
            first.locator(".share b").inner_text(),
            first.locator(".trend").get_attribute("aria-label"),
            cells(page, "#groups", "<b>Post</b>"),
            cells(page, "#endings", "unclear")[0],
            page.locator("#recoveries .share .quiet").all_inner_texts(),
        )

    assert first.locator(".title bdi").inner_text() == "<b>Post</b>"
    trend = "2026-03-02: 2 of 2; 2026-03-04: {} of 2"
    assert figures() == ("75%", trend.format(1), ["100%", "50%"], "2", ["2 of 4"])
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    page.select_option("#theme-emotion", "anger")
    assert figures() == ("50%", trend.format(0), ["100%", "–"], "1", ["1 of 2"])

    page.select_option("#theme-emotion", "fear")
    stolen = page.locator("#themes > li", has_text=STOLEN)
    stolen.locator("summary").click()
    stolen.locator(".examples button").click()
    assert page.inner_text("mark.lit") == STOLEN
    assert not page.is_visible("#overview")
    page.evaluate("scrollTo(0, document.body.scrollHeight)")
    back, strip = (page.locator(id).bounding_box() for id in ("#back", "#strip-bar"))
    assert 0 <= back["y"] <= strip["y"] - back["height"]
    page.click("#back")
    page.wait_for_selector("#overview")
    assert page.evaluate("document.activeElement.closest('.examples') !== null")
    assert page.input_value("#theme-emotion") == "fear"
    page.reload()
    assert page.input_value("#theme-emotion") == "fear"
    assert page.inner_text("#themes-part h2") == "What causes fear"
