/* A function library. Every function that is not static can be called from an expression:
 *
 *     clang -O2 -c -emit-llvm weather.c -o weather.bc
 *     bale eval 'max(weather.beaufort(hypot(u, v)))' u=u.npy v=v.npy --library weather=weather.bc
 */
#include <math.h>
#include <stdint.h>

/* The force on Beaufort's scale of a wind in m/s. */
uint8_t beaufort(float speed) {
    static const float limits[] = {0.3F,  1.6F,  3.4F,  5.5F,  8.0F,  10.8F,
                                   13.9F, 17.2F, 20.8F, 24.5F, 28.5F, 32.7F};
    uint8_t force = 0;
    for (int i = 0; i < 12; i++)
        force += speed >= limits[i];
    return force;
}

/* How cold air of this many degrees Celsius feels in a wind in m/s. */
double wind_chill(double celsius, double speed) {
    const double km_per_hour = 3.6 * speed;
    if (celsius > 10 || km_per_hour < 4.8)
        return celsius;
    return 13.12 + 0.6215 * celsius + (0.3965 * celsius - 11.37) * pow(km_per_hour, 0.16);
}
