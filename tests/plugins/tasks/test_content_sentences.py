"""Single constructions, each with every unit that a careful reader would give it. Synthetic and model-labelled."""

# ruff: noqa: E501

import pytest

from support import measure

TOTALS = {"count", "per_word", "per_minute", "per_timed_minute"}
CASES = """
The boy is taking a cookie. | boy cookie boy_taking
A lad stole two biscuits from the tin. | boy cookie jar boy_taking
THE BOY IS STEALING COOKIES | boy cookie boy_taking
There is a cookie jar. | jar
There are cookies in the cookie jar. | cookie jar
He has his hand in the cookie jar. | jar boy_taking
The kids are stealing cookies. | cookie boy_taking
One of the children is getting the cookies. | cookie boy_taking
The boy and the girl are taking cookies. | boy girl cookie boy_taking girl_acting
The girl is taking a cookie. | girl cookie girl_acting
The mother is taking a cookie. | mother cookie
The boy is taking a bath. | boy
The boy is not taking a cookie. | boy cookie
The boy isn't falling. | boy
The boy. Taking cookies. | boy cookie
There are cookies and the boy is trying to get one. | cookie boy boy_taking
The boy is reaching and the cookie jar is open. | boy jar
The cookies are being stolen by the boy. | cookie boy boy_taking
The boy is being handed a cookie by the mother. | boy cookie mother
The dishes are washed by the mother. | dishes mother mother_washing
The girl beside her brother is laughing. | girl boy girl_acting
The girl beside her brother is falling. | girl boy
The boy on the stool is reaching for the cookies. | boy stool cookie boy_taking
The boy who is on the stool is taking cookies. | boy stool cookie boy_taking
The boy is handing a cookie to his sister and falling. | boy cookie girl boy_taking stool_falling
The boy is on a stool that is tipping over. | boy stool stool_falling
He is standing on a wobbly step-stool. | stool stool_falling
He's on the stool and it's about to tip. | stool stool_falling
It's falling. |
He fell. | stool_falling
The cookies are falling. | cookie
The boy lets the cookies fall. | boy cookie
The chair is falling over. | stool_falling
The boy is sitting on the stool and the plate is falling. | boy stool plate
Mom's doing the dishes. | mother dishes mother_washing
The lady dries a dish with a dish towel. | mother plate dishcloth mother_washing
The woman is washing and drying the plates. | mother plate mother_washing
She's washing up. | mother_washing
The mother is washing the floor. | mother
The boy is washing the dishes. | boy dishes
The mother watches the boy washing dishes. | mother boy dishes
The girl is there. She is washing dishes. | girl dishes
The mother is at the sink. She is drying a plate. | mother sink plate mother_washing
The mother is at the sink. She is laughing. | mother sink
The mother is at the sink. The boy passes one to his sister. She is laughing. | mother sink boy girl girl_acting
The girl has her finger to her lips. | girl girl_acting
The girl is small. | girl
The sink is overflowing. | sink water_overflowing
She stands by the overflowing sink. | sink water_overflowing
Water's running all over the floor. | water water_overflowing
The water is running. | water
The water is not overflowing. | water
The cookie jar is overflowing. | jar
She lets the water run over. | water water_overflowing
The mother doesn't notice that the sink is overflowing. | mother sink water_overflowing mother_ignoring_water
The mother notices that the sink is overflowing. | mother sink water_overflowing
The water spills over and the mother doesn't seem to care. | water mother water_overflowing mother_ignoring_water
The kids are stealing cookies and mom doesn't notice. | cookie mother boy_taking mother_ignoring_children
The mother is oblivious to the children. | mother mother_ignoring_children
The mother is not ignoring the children. | mother
The mother isn't paying attention to the water or the kids. | mother water mother_ignoring_water mother_ignoring_children
The mother has no idea what's going on. | mother mother_ignoring_water mother_ignoring_children
The mother dries dishes without noticing the water. | mother dishes water mother_washing mother_ignoring_water
I don't see the children. |
The water overflows. | water water_overflowing
The boy, I think, is going to fall. | boy stool_falling
The boy has a cookie and is reaching for another. | boy cookie boy_taking
The children are there and she's not looking happy. |
The kids are there and she isn't looking. | mother_ignoring_children
Oh boy, I don't know. |
My mother used to wash dishes. | dishes
There is no water and I don't see any curtains. |
Somebody is watering the garden. | exterior
He is going to sink. |
The kitchen window has drapes, and the cabinets have shelves. | kitchen window curtains cupboard
Oh my the boy is falling. | boy stool_falling
oh my water is running on the floor | water water_overflowing
she is not careful the boy is falling | boy stool_falling
Isn't the boy falling? | boy stool_falling
That is not a stool. |
The boy is upset. | boy
The stool is upsetting. | stool stool_falling
The boy is leaning over. | boy
The girl has a watch. | girl
A girl, let's say. | girl
The water is pouring into the sink. | water sink
The water is pouring out of the sink. | water sink water_overflowing
The water is dripping from the tap. | water
The faucet is overflowing. | water_overflowing
The water's running outta the sink. | water sink water_overflowing
The boy is up in the cookie jar. | boy jar boy_taking
The mother does dishes. | mother dishes mother_washing
the the boy uh the boy is is um taking the the cookies | boy cookie boy_taking
the boy is on the stool the girl is falling the mother is taking cookies | boy stool girl mother cookie
mother washing dishes water overflowing boy stealing cookies stool tipping | mother dishes water boy cookie stool mother_washing water_overflowing boy_taking stool_falling
"""


@pytest.mark.parametrize(("text", "units"), [line.split(" |") for line in CASES.strip().splitlines()])
@pytest.mark.slow
def test_units(text, units):
    values = measure("content", transcript=text, cache=False)
    assert {name for name, value in values.items() if value == 1} - TOTALS == set(units.split())
    assert values["count"] == len(units.split())
