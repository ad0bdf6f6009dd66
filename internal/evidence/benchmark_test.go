package evidence

import (
	"bytes"
	"fmt"
	"testing"
)

// BenchmarkTally reads each format at two sizes. Equal MB/s means that time is linear.
func BenchmarkTally(b *testing.B) {
	for _, format := range []struct{ name, start, each, end string }{
		{"junit", "<testsuite>", `<testcase classname="shop.cart.TotalTest" name="test_total[%d]" time="0.01"/>` + "\n", "</testsuite><!--%d-->"},
		{"gotest", "", `{"Time":"2026-01-02T03:04:05Z","Action":"pass","Package":"shop/cart","Test":"TestTotal/%d"}` + "\n", "%d"},
		{"cargo", "running 1 test\n", "test cart::tests::total_%d ... ok\n", "test result: ok. %d passed; 0 failed; 0 ignored"},
		{"tap", "TAP version 14\n", "ok %[1]d - the cart adds up %[1]d items\n", "1..%d"},
		{"nunit", "<test-run>", `<test-case classname="Shop.Cart" name="Total(%d)" result="Passed"/>` + "\n", "</test-run><!--%d-->"},
		{"mocha", `{"passes":[`, `{"fullTitle":"the cart adds up %d items","file":"/shop/test/cart.js","err":{}},`, `{"fullTitle":"%d"}]}`},
		{"sarif", `{"version":"2.1.0","runs":[{"tool":{"driver":{"name":"lint"}},"results":[`, `{"ruleId":"r","message":{"text":"unused"},"locations":[{"physicalLocation":` +
			`{"artifactLocation":{"uri":"src/cart.js"},"region":{"startLine":%d}}}]},`, `{"ruleIndex":%d}]}]}`},
	} {
		for _, megabytes := range []int{2, 20} {
			b.Run(fmt.Sprintf("%s/%dMB", format.name, megabytes), func(b *testing.B) {
				text, count := []byte(format.start), 0
				for len(text) < megabytes<<20 {
					count++
					text = fmt.Appendf(text, format.each, count)
				}
				text = fmt.Appendf(text, format.end, count)
				b.SetBytes(int64(len(text)))
				b.ReportAllocs()
				for b.Loop() {
					if err := NewTally("", nil).AddHead("report", bytes.NewReader(text)); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
