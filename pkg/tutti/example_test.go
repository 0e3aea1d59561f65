package tutti_test

import (
	"context"
	"fmt"
	"log"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/tutti"
)

// The shop asks for a host with four processors, and an input says how many "large" has.
func Example() {
	ctx := context.Background()
	service, err := tutti.Open(ctx, "testdata/shop.yaml", tutti.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer service.Close()
	fmt.Println(len(service.Template.GetNodes()), "node templates")

	for _, cpus := range []string{"8", "2"} {
		model, diagnostics, err := service.Compile(ctx, &modelv1.Inputs{Texts: map[string]string{"cpus": cpus}})
		if err != nil {
			fmt.Println(err)
		}
		for _, r := range model.GetRelationships() {
			fmt.Printf("with %s: the %s of %s is %s\n", cpus, r.GetRequirement(), r.GetSource(), r.GetTarget())
		}
		for _, d := range diagnostics {
			fmt.Printf("with %s: %s at line %d\n", cpus, d.GetCode(), d.GetRange().GetLine())
		}
	}
	// Output:
	// 3 node templates
	// with 8: the host of shop_0 is large_0
	// with 2: unfulfilled-requirement at line 21
}
