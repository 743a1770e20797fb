package viewer

import (
	"flag"
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/gustlock/gustlock/internal/sessionlog/logtest"
)

var screenshots = flag.String("screenshots", "", "save each view in this `folder`; results-light.png is docs/history.png")

func TestEveryViewFitsItsScreen(t *testing.T) {
	b := openTab(startChromium(t), t, serve(t, everydaySessions()...))
	for view, parameters := range map[string]string{
		"list": "", "results": "q=retry", "conversation": "q=retry&session=" + logtest.ID("webhook"),
	} {
		for _, screen := range []struct {
			name, scheme  string
			width, height int64
		}{{"light", "light", 1000, 794}, {"dark", "dark", 1000, 1100}, {"phone", "light", 375, 1100}} {
			b.do(chromedp.EmulateViewport(screen.width, screen.height))
			b.prefer(screen.scheme)
			b.enter(parameters)
			b.expect("[all('.row, .message').length > 0, "+overflows+"]", "true,false")
			if *screenshots != "" {
				picture, err := chromedp.Run(b.ctx, chromedp.CaptureScreenshot())
				must(t, err)
				must(t, os.WriteFile(filepath.Join(*screenshots, view+"-"+screen.name+".png"), picture, 0o644))
			}
		}
	}
}
