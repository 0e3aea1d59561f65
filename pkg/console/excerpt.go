package console

// excerpt is the start of a list that may be long.
type excerpt[T any] struct {
	Shown []T
	Total int
}

// More counts what is not shown.
func (e excerpt[T]) More() int { return e.Total - len(e.Shown) }

func excerptOf[S, T any](all []S, most int, show func(S) T) excerpt[T] {
	e := excerpt[T]{Total: len(all)}
	for _, one := range all[:min(len(all), most)] {
		e.Shown = append(e.Shown, show(one))
	}
	return e
}
