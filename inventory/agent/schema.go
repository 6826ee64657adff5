package agent

import (
	"reflect"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/sitewalk-go/sitewalk/inventory"
)

// inputSchema lists the choices of each argument that has some. Results' schemas do not, as they may gain kinds.
func inputSchema[In any]() *jsonschema.Schema {
	enums := map[reflect.Type]*jsonschema.Schema{}
	addEnum(enums, semanticModes)
	addEnum(enums, pageOrders)
	addEnum(enums, pageParts)
	addEnum(enums, orphanKinds)
	addEnum(enums, anchorsParts)
	addEnum(enums, inventory.AnchorProblemKinds())
	addEnum(enums, changeParts)
	addEnum(enums, severities)
	addEnum(enums, inventory.ChangeKinds())
	addEnum(enums, inventory.FactKinds())
	return inferSchema[In](enums, func(schema *jsonschema.Schema) {
		if schema.Type == "integer" {
			schema.Minimum = new(0.0)
		}
	})
}

func addEnum[T ~string](enums map[reflect.Type]*jsonschema.Schema, choices []T) {
	enums[reflect.TypeFor[T]()] = &jsonschema.Schema{Type: "string", Enum: convert(choices, func(choice T) any { return string(choice) })}
}

func outputSchema[Out any]() *jsonschema.Schema {
	schema := inferSchema[Out](nil, func(schema *jsonschema.Schema) {
		schema.AdditionalProperties = nil // Later releases may add fields.
	})
	if reflect.TypeFor[Out]() == reflect.TypeFor[InventoryResult]() {
		schema.Required = nil // A list of sites is from no one crawl.
	}
	return schema
}

// inferSchema returns the schema of a type, in which no list is null, having adjusted each part of it.
func inferSchema[T any](known map[reflect.Type]*jsonschema.Schema, adjust func(*jsonschema.Schema)) *jsonschema.Schema {
	root, err := jsonschema.For[T](&jsonschema.ForOptions{TypeSchemas: known})
	if err != nil {
		panic(err) // The types are this package's, and a test adds every tool.
	}
	var visit func(*jsonschema.Schema)
	visit = func(schema *jsonschema.Schema) {
		adjust(schema)
		if slices.Contains(schema.Types, "array") {
			schema.Type, schema.Types = "array", nil
			visit(schema.Items)
		}
		for _, property := range schema.Properties {
			visit(property)
		}
	}
	visit(root)
	return root
}
