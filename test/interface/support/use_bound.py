import sys
import unittest

import bound
import numpy as np


class Module(unittest.TestCase):
    def test_constants_and_documentation(self) -> None:
        self.assertEqual((bound.Mode_BUSY, bound.LIMIT), (1, 2000.0))
        self.assertIn("position : f64, shape [2], in m", bound.refuel.__doc__)

    def test_records_go_in_as_they_come_out(self) -> None:
        cart = bound.refuel(bound.refuel({"position": [1, 2], "mass": 3}, fuel=0.5), 1)
        self.assertEqual((cart.mass, cart.tolist()), (4.5, [1, 2, 4.5]))
        watch = bound.tick(bound.tick({"on": True, "cart": cart, "count": 2**62}))
        self.assertEqual((watch.on, watch.count, watch.cart.position.tolist()), (True, 2**62 + 2, [1, 2]))

    def test_scalars_keep_their_types(self) -> None:
        y, big = bound.prepare(lambda_=2, i=np.int32(1), x=[3, 4])
        self.assertEqual((y, type(y), big), (8, np.float32, True))

    def test_order_in_memory_does_not_change_indexing(self) -> None:
        a = np.arange(6.0).reshape(2, 3)
        for given in (a, np.asfortranarray(a), a.astype(">f8")):
            np.testing.assert_array_equal(bound.columns(given), a * [1, 10, 100])

    def test_sizes_follow_from_the_arguments(self) -> None:
        x = np.array([1.0, 2.0, 4.0])
        self.assertEqual((bound.scale(2, x).tolist(), x.tolist()), ([2, 4], [2, 4, 8]))
        self.assertEqual((bound.inner([], []), bound.inner(x[::-1], x)), (0, 48))

    def test_sparse_results_are_scipy_arrays(self) -> None:
        for function, layout in ((bound.by_column, "csc"), (bound.by_row, "csr"), (bound.by_entry, "coo")):
            matrix = function([2, 3, 4])
            self.assertEqual((matrix.format, matrix.toarray().tolist()), (layout, [[0, 4, 3], [5, 0, 0]]))

    def test_errors(self) -> None:
        for kind, text, function, *arguments in (
            (IndexError, r"bound\.apsi:14:", bound.prepare, 1, 2, [3, 4]),
            (TypeError, "prepare: i must hold int64", bound.prepare, 1, 0.5, [3, 4]),
            (OverflowError, "x does not fit", bound.prepare, 1, 0, [3, 40000]),
            (OverflowError, "i does not fit", bound.prepare, 1, 2**64, [3, 4]),
            (TypeError, "must hold float64", bound.inner, None, [1]),
            (ValueError, r"y must have shape \(1,\), not \(2,\)|x must have shape", bound.inner, [1], [1, 2]),
            (ValueError, r"\(2, 3\), not \(3, 2\)", bound.columns, np.ones((3, 2))),
            (TypeError, "is written to", bound.scale, 2, [1.0, 2.0]),
            (ValueError, "negative", bound.scale, 2, np.empty(0)),
            (TypeError, "field 'mass'", bound.refuel, {"position": [1, 2]}, 1),
        ):
            with self.subTest(text), self.assertRaisesRegex(kind, text):
                function(*arguments)

    def test_calls_keep_no_references(self) -> None:
        x = np.ones(3)
        before = sys.getrefcount(x)
        result = bound.scale(1, x)
        self.assertRaises(ValueError, bound.inner, x, [1])
        fresh = np.empty(2)
        self.assertEqual((sys.getrefcount(x), sys.getrefcount(result)), (before, sys.getrefcount(fresh)))


unittest.main()
