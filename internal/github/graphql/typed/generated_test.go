package typed_test

import (
	"testing"

	"github.com/Khan/genqlient/generate"

	"github.com/wiggum/wiggum/internal/testkit"
)

func TestTheGeneratedCodeIsCurrent(t *testing.T) {
	config, err := generate.ReadAndValidateConfig("../genqlient.yaml")
	if err != nil {
		t.Fatal(err)
	}
	files, err := generate.Generate(config)
	if err != nil {
		t.Fatal(err)
	}
	testkit.Golden(t, "generated.go", files[config.Generated])
}
