package sol003

import (
	"maps"
	"reflect"
)

type object = map[string]any

// present drops the members that are empty. Zero and false stay.
func present(o object) object {
	maps.DeleteFunc(o, func(_ string, member any) bool {
		switch v := reflect.ValueOf(member); v.Kind() {
		case reflect.String, reflect.Map, reflect.Slice:
			return v.Len() == 0
		default:
			return member == nil
		}
	})
	return o
}

// each never returns nil, which JSON would write as null.
func each[T, U any](items []T, convert func(T) U) []U {
	converted := make([]U, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}
