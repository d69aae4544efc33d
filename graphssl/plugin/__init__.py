"""How methods are offered, found and checked. The built-in ones are in `graphssl_plugins`.

hookspecs      the four hooks
registry       every installed method, by name
wrapper        one method, with its options
declarations   the decorators by which a method says what it does
contracts      checks of what a method returns
split          what a coarsening returns
"""
