package evidence

import (
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/wiggum/wiggum/rules"
)

const (
	nunit3Sample = `<test-run result="Failed" total="99"><test-suite name="Shop.dll" result="Failed" site="Child">
<failure><message>One or more child tests had errors</message></failure>
<test-suite fullname="Shop.Cart" result="Failed">
<test-case name="Adds" classname="Shop.Cart" result="Passed"/><test-case name="Warns" classname="Shop.Cart" result="Warning"/>
<test-case name="Taxes" classname="Shop.Cart" result="Failed" label="Error"><failure><message><![CDATA[ wanted 2]]></message></failure></test-case>
<test-case name="Later" result="Skipped"><reason><message>slow</message></reason></test-case><test-case name="Unsure" result="Inconclusive"/>
</test-suite>
<test-suite fullname="Shop.Till" result="Failed" site="TearDown"><failure><message>left open</message></failure><test-case name="Opens" result="Passed"/></test-suite>
</test-suite></test-run>
`
	nunit2Sample = `<test-results total="3" failures="1"><test-suite name="Cart" success="False"><results>
<test-case name="Shop.Cart.Adds" executed="True" success="True"/><test-case name="Shop.Cart.Later" executed="False"/>
<test-case name="Shop.Cart.Unsure" executed="True" result="Inconclusive" success="False"/>
<test-case name="Shop.Cart.Taxes" executed="True" success="False"><failure><message>wanted 2</message></failure></test-case>
</results></test-suite></test-results>
`
	xunitSample = `<assemblies><assembly name="Shop.dll" total="3" failed="1" errors="1">
<errors><error type="test-class-cleanup" name="Shop.Till"><failure><message>left open</message></failure></error></errors>
<collection name="Cart" failed="1"><test name="Shop.Cart.Adds" type="Shop.Cart" result="Pass"/><test name="Later" result="Skip"/>
<test name="Shop.Cart.Taxes(n: 1)" type="Shop.Cart" result="Fail"><failure><message>wanted 2</message></failure></test>
</collection></assembly></assemblies>
`
	mochaSample = `{"stats":{"suites":1,"tests":4,"passes":2,"pending":1,"failures":2},
"tests":[{"fullTitle":"cart adds","err":{}}],
"pending":[{"fullTitle":"cart later","err":{}}],
"failures":[{"fullTitle":"cart taxes","currentRetry":2,"err":{"message":"wanted 2"}},{"fullTitle":"till \"before all\" hook","err":{"message":7}}],
"passes":[{"fullTitle":"cart adds","currentRetry":0,"err":{}},{"fullTitle":"cart wobbles","currentRetry":1,"err":{}}]}
`
	rspecSample = `{"version":"3.13.0","messages":["Run options: none","An error occurred while loading till"],"examples":[
{"full_description":"Cart adds","status":"passed","file_path":"./spec/cart_spec.rb"},
{"full_description":"Cart later","status":"pending","file_path":"./spec/cart_spec.rb"},
{"full_description":"Cart taxes","status":"failed","file_path":"./spec/cart_spec.rb","exception":{"class":"E","message":"wanted 2"}}],
"summary":{"example_count":3,"failure_count":1,"errors_outside_of_examples_count":1}}
`
	dartStart  = `{"protocolVersion":"0.1.1","type":"start"}` + "\n"
	dartSample = dartStart + `{"suite":{"id":0,"path":"C:\\shop\\test\\cart_test.dart"},"type":"suite"}
{"test":{"id":1,"name":"loading","suiteID":0},"type":"testStart"}
{"testID":1,"result":"success","hidden":true,"type":"testDone"}
{"test":{"id":2,"name":"taxes","suiteID":0},"type":"testStart"}
{"test":{"id":3,"name":"wobbles","suiteID":0},"type":"testStart"}
{"testID":2,"error":"wanted 2","type":"error"}
{"testID":3,"error":"once","type":"error"}
{"testID":3,"result":"success","type":"testDone"}
{"testID":2,"result":"failure","type":"testDone"}
{"test":{"id":4,"name":"later","suiteID":0},"type":"testStart"}
{"testID":4,"result":"success","skipped":true,"type":"testDone"}
{"success":false,"type":"done"}
`
)

func TestFailedTestsAreNamed(t *testing.T) {
	failure := func(suite, name, message string) rules.Test {
		return rules.Test{Suite: suite, Name: name, Message: message}
	}
	for report, want := range map[string][]rules.Test{
		nunit3Sample: {failure("Shop.Cart", "Taxes", "wanted 2"), failure("Shop.Till", wholeSuite, "left open")},
		nunit2Sample: {failure("", "Shop.Cart.Taxes", "wanted 2")},
		xunitSample:  {failure("Shop.Cart", "Taxes(n: 1)", "wanted 2"), failure("Shop.Till", wholeSuite, "left open")},
		mochaSample:  {failure("", "cart taxes", "wanted 2"), failure("", `till "before all" hook`, "7")},
		rspecSample:  {failure("", wholeSuite, "An error occurred while loading till"), failure("spec/cart_spec.rb", "Cart taxes", "wanted 2")},
		dartSample:   {failure("test/cart_test.dart", "taxes", "wanted 2")},
		`<testsuite><testcase name="pays Cart@6e576b5a &lt;Till at 0x7f01a2b3c4d0> to a@decade.org"><error/></testcase></testsuite>`: {
			failure("", "pays Cart@… <Till at 0x…> to a@decade.org", ""),
		},
	} {
		if got := tallyOf(t, []string{report}, nil).FailedTests; !reflect.DeepEqual(got, want) {
			t.Errorf("%.40q: got %#v", report, got)
		}
	}
}

func TestAFailureThatNoCaseCarries(t *testing.T) {
	for text, want := range map[string]Summary{
		`<testsuites failures="1"><testsuite name="api" tests="6" failures="1"/></testsuites>`:        {Format: "junit", Failed: 1},
		`<testsuites><testsuite errors="1"/><testsuite><testcase name="a"/></testsuite></testsuites>`: {Format: "junit", Passed: 1, Failed: 1},
		`<testsuites errors="2"/>`:                                                                            {Format: "junit", Failed: 1},
		`<testsuite errors="1"><error/></testsuite>`:                                                          {Format: "junit", Failed: 1},
		`<testsuite failures="1"><testsuite><testcase name="a"/></testsuite></testsuite>`:                     {Format: "junit", Passed: 1},
		`<test-run result="Failed"><test-suite name="Shop.dll" runstate="NotRunnable"/></test-run>`:           {Format: "nunit", Failed: 1},
		`<test-results errors="1"/>`:                                                                          {Format: "nunit", Failed: 1},
		`<assembly total="2" failed="1"><test name="a" result="Pass"/></assembly>`:                            {Format: "xunit", Passed: 1},
		`<assembly total="2" failed="1"/>`:                                                                    {Format: "xunit", Failed: 1},
		`<TestRun><ResultSummary outcome="Failed"><Counters total="2" failed="1"/></ResultSummary></TestRun>`: {Format: "trx", Failed: 1},
		`{"stats":{"passes":0,"failures":1},"failures":[]}`:                                                   {Format: "mocha", Failed: 1},
		`{"examples":[],"summary":{"example_count":1,"failure_count":1}}`:                                     {Format: "rspec", Failed: 1},
		dartStart + `{"success":false,"type":"done"}`:                                                         {Format: "dart", Failed: 1},
	} {
		expectSummary(t, text, strings.NewReader(text), want)
	}
}

func TestCasesThatOnlyLookAlikeAreSeparateTests(t *testing.T) {
	for _, report := range []string{junit("|failure", "|failure", "", ""), junit("a C@aaaa11|failure", "a C@bbbb22|failure", "a C@cccc33", "a C@dddd44")} {
		expectSummary(t, report, strings.NewReader(report), Summary{Format: "junit", Passed: 2, Failed: 2})
	}
}

func TestReportsInOtherFormatsAreNotPassedOver(t *testing.T) {
	for text, name := range map[string]string{
		`<?xml version="1.0"?><testng-results failed="1"/>`:                                  "TestNG",
		`<TestRun><FailedTests><FailedTest/></FailedTests></TestRun>`:                        "CppUnit",
		`<results><testcase name="a"/></results>`:                                            "XML",
		`<a:test-suite><test-cases><test-case status="failed"/></test-cases></a:test-suite>`: "XML",
		`{"numFailedTests":1,"numTotalTests":2,"testResults":[]}`:                            "Jest",
		`{"config":{"forbidOnly":false},"suites":[]}`:                                        "Playwright",
		`{"stats":{"passes":1,"failures":0,"passPercent":100},"results":[{"suites":[]}]}`:    "mochawesome",
		`[{"elements":[{"keyword":"Scenario","steps":[{"result":{}}]}]}]`:                    "Cucumber",
		`{"$report_type":"SessionStart"}` + "\n" + `{"$report_type":"TestReport"}`:           "pytest",
	} {
		if _, err := Summarise("upload", strings.NewReader(text)); !errors.Is(err, errOtherFormat) || !strings.Contains(err.Error(), name) {
			t.Errorf("%.40q: got %v", text, err)
		}
	}
	for _, text := range []string{
		`<coverage line-rate="1"><packages/></coverage>`, `<html><pre><testcase name="a"/></pre></html>`, `<assembly><id>bin</id></assembly>`,
		`<robot name="arm"><link/></robot>`, `{"stats":{"files":2},"summary":"fine","examples":[{"status":"ok"}]}`, `{"status":"passed","failedTests":[]}`,
		`{"protocolVersion":"1","type":"hello"}` + "\n{}",
	} {
		if _, err := Summarise("upload", strings.NewReader(text)); !errors.Is(err, errUnrecognised) {
			t.Errorf("%.40q: got %v", text, err)
		}
	}
}
