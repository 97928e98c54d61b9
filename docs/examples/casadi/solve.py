"""Solves chain.apsi with IPOPT. It takes the library from `scalyc chain.apsi --casadi -o chain.so`."""

import sys

import casadi

names = "energy", "stretch", "energy_jac", "stretch_jac", "lagrangian_hess"
f, g, f_jac, g_jac, l_hess = (casadi.external(name, sys.argv[1]) for name in names)
z, span = casadi.MX.sym("z", f.numel_in(0)), casadi.MX.sym("span")

options = {
    "grad_f": casadi.Function("grad_f", [z, span], [f(z, span), casadi.densify(f_jac(z, span).T)]),
    "jac_g": casadi.Function("jac_g", [z, span], [g(z, span), g_jac(z, span)]),
    "hess_lag": l_hess,
    # Otherwise CasADi would differentiate the external functions itself.
    "no_nlp_grad": True,
    "calc_lam_p": False,
    "print_time": False,
    "ipopt": {"print_level": 0, "sb": "yes"},
}
solver = casadi.nlpsol("solver", "ipopt", {"x": z, "p": span, "f": f(z, span), "g": g(z, span)}, options)
guess = [coordinate for joint in range(1, g.numel_out(0)) for coordinate in (0.8 * joint, -1.0)]
solution = solver(x0=guess, p=8, lbg=0, ubg=0)
print(solver.stats()["return_status"], f"with the lowest joint at {float(casadi.mmin(solution['x'])):.4f}")
