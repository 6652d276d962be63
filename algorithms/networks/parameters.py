"""The parameters that the tools for sites share."""

from .. import parameters as p

LONG, SITE_COLUMNS, TIME_FIELDS = LAYOUTS = ("long", "column for each site", "field for each time")


def sites(*, needs_ids: bool = False) -> list[p.Parameter]:
    return [
        p.layer(
            "INPUT", "Sites", "Sensors, road links or districts: points, lines, polygons or a table with coordinates."
        ),
        p.field(
            "ID_FIELD",
            "Site id field",
            "Rows with one id are one site. Needed to join other tables.",
            optional=not needs_ids,
        ),
        *p.advanced(*p.table_options()),
    ]


def readings() -> list[p.Parameter]:
    def field(name: str, label: str, tip: str, *, many: bool = False) -> p.Parameter:
        return p.field(name, label, tip, of="READINGS", many=many)

    many_tip = "A long table's variables, or a wide table's fields. Blank: all that are named for a site or a time."
    return [
        p.layer("READINGS", "Readings", "A table of the series. It may be the sites' own layer.", optional=True),
        field("READING_ID_FIELD", "Readings' site id field", "Blank: the one that is named as the sites' is."),
        field("DATETIME_FIELD", "Time field", "A date, a date and time, text or a number."),
        field("VALUE_FIELD", "Value field", "For a long table, which has a row for each reading."),
        field("VALUE_FIELDS", "Or several value fields", many_tip, many=True),
        *p.advanced(
            p.choice("LAYOUT", "Layout of the readings", "Blank: recognised from the fields.", LAYOUTS),
            p.duration("TIME_STEP", "Time between readings", "For a wide table that gives no times.", "5 min"),
            no_data(),
            *p.time_options("READINGS"),
            p.planar(),
        ),
    ]


def no_data() -> p.Parameter:
    tip = "Numbers, or 'none'. Blank: codes such as -9999 that lie far from the other readings."
    return p.text("NO_DATA", "Readings that mean a gap (such as -9999)", tip)


def weight() -> p.Parameter:
    return p.field("WEIGHT_FIELD", "Weight field (such as population)", "A site of twice the weight counts as two.")


def profiles() -> p.Parameter:
    return p.optional_table("PROFILES", "Profiles over time", by_default=False)


def links() -> list[p.Parameter]:
    return [
        p.layer("NETWORK", "Roads", "Sites are linked along these lines.", optional=True, kind="VectorLine"),
        p.layer("EDGES", "Or a table of links", "A row for each pair of neighbouring sites.", optional=True),
        *p.advanced(
            p.field("FROM_FIELD", "Links' first id field", "Blank: FROM_ID.", of="EDGES"),
            p.field("TO_FIELD", "Links' second id field", "Blank: TO_ID.", of="EDGES"),
        ),
    ]
