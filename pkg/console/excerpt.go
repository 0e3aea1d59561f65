package console

// excerpt is the start of a list that may be long.
type excerpt[T any] struct {
	Shown []T
	Total int
}

// More counts what is not shown.
func (e excerpt[T]) More() int { return e.Total - len(e.Shown) }

func excerptOf[T any](all []T, most int) excerpt[T] {
	return excerpt[T]{Shown: all[:min(len(all), most)], Total: len(all)}
}
