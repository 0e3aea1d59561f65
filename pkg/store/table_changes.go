package store

import "context"

// Subjects matches the subject of every row, for [Store.Notify].
func (t Table[M]) Subjects() string { return t.prefix + ">" }

// Since hands over each row that was written after a position, in order, and returns
// how far it got, even with an error. The start is position zero. It does not tell of removals.
func (t Table[M]) Since(ctx context.Context, position uint64, use func(M)) (uint64, error) {
	for {
		message, err := next(ctx, t.store.tables, t.Subjects(), position)
		if message == nil {
			return position, err
		}
		row, err := t.read(message)
		if err != nil {
			return position, err
		}
		if position = message.Sequence; row.ProtoReflect().IsValid() {
			use(row)
		}
	}
}
