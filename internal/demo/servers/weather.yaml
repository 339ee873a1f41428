instructions: Look up the weather by the name of a place. Times are local to that place.
parameters:
  place: {description: "A town or a postal code, with its country if that is not clear."}
  days: {type: integer, description: "Days to cover, from 1 to 10."}
  units: {description: "Units to answer in.", enum: [metric, imperial]}
reads:
  get_forecast(place days? units?): Get the forecast for each day, with its high, its low and the chance of rain.
  get_hourly_forecast(place units?): Get the forecast for each of the next 48 hours.
  list_warnings(place): List the storm, flood and heat warnings that are in force.
